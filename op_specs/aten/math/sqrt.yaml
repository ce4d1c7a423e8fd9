format: 2
doc: The square root.
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::math::sqrt
  cpu: crate::cpu::aten::math::sqrt
  promotion: int_to_float
  aclnn:
    header: aclnnop/aclnn_sqrt.h
    source: ops-math/math/sqrt/op_api/aclnn_sqrt.cpp
    library: math
    since: 8.1.RC1
    types: {T: [floats, integers, bool, complex]}
    casts: [out]
    strided: [out]
  foreach:
    header: aclnnop/aclnn_foreach_sqrt.h
    source: ops-nn/foreach/foreach_sqrt/op_host/op_api/aclnn_foreach_sqrt.cpp
    library: nn
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T: [f32, f16, bf16]}
  forms:
    sqrt: aclnnSqrt
    sqrt_: aclnnInplaceSqrt
    _foreach_sqrt: {aclnn: {name: aclnnForeachSqrt, formats: plain, strided: {since 9.2: [out]}}}
samples:
  fill: {self: 'uniform(0, 20)'}
