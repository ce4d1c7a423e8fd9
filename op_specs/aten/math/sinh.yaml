format: 2
doc: The hyperbolic sine.
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::math::sinh
  cpu: crate::cpu::aten::math::sinh
  promotion: int_to_float
  aclnn:
    header: aclnnop/aclnn_sinh.h
    source: ops-math/math/sinh/op_api/aclnn_sinh.cpp
    library: math
    since: 8.1.RC1
    types:
      T: [floats, integers, bool, complex]
      out: [floats, complex]
    casts: [out]
    strided: [out]
  foreach:
    header: aclnnop/aclnn_foreach_sinh.h
    source: ops-nn/foreach/foreach_sinh/op_host/foreach_sinh_def.cpp
    library: nn
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T: [f32, f16, bf16]}
  forms:
    sinh: aclnnSinh
    sinh_: aclnnInplaceSinh
    _foreach_sinh: aclnnForeachSinh
samples:
  fill: {self: 'normal(0, 2)'}
