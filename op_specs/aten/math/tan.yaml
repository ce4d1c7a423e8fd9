format: 2
doc: The tangent.
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::math::tan
  cpu: crate::cpu::aten::math::tan
  promotion: int_to_float
  aclnn:
    header: aclnnop/aclnn_tan.h
    source: ops-math/math/tan/op_api/aclnn_tan.cpp
    library: math
    since: 8.1.RC1
    types: {T: [floats, integers, bool, complex]}
    casts: [out]
    strided: [out]
  foreach:
    header: aclnnop/aclnn_foreach_tan.h
    source: ops-nn/foreach/foreach_tan/op_host/foreach_tan_def.cpp
    library: nn
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T: [f32, f16, bf16]}
  forms:
    tan: aclnnTan
    tan_: aclnnInplaceTan
    _foreach_tan: aclnnForeachTan
samples:
  fill: {self: 'normal(0, 2)'}
