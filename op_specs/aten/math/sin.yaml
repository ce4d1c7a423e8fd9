format: 2
doc: The sine.
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::math::sin
  cpu: crate::cpu::aten::math::sin
  promotion: int_to_float
  aclnn:
    header: aclnnop/aclnn_sin.h
    source: ops-math/math/sin/op_api/aclnn_sin.cpp
    library: math
    since: 8.1.RC1
    types:
      T: [floats, integers, bool, complex]
      out: [floats, complex]
    casts: [out]
    strided: [out]
  foreach:
    header: aclnnop/aclnn_foreach_sin.h
    source: ops-nn/foreach/foreach_sin/op_host/foreach_sin_def.cpp
    library: nn
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T: [f32, f16, bf16]}
  forms:
    sin: aclnnSin
    sin_: aclnnInplaceSin
    _foreach_sin: aclnnForeachSin
samples:
  fill: {self: 'normal(0, 2)'}
