format: 2
doc: Whether each value is neither infinite nor NaN.
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::comparison::isfinite
  cpu: crate::cpu::aten::comparison::isfinite
  promotion: always_bool
  aclnn:
    header: aclnnop/aclnn_isfinite.h
    source: ops-math/math/is_finite/op_api/aclnn_is_finite.cpp
    library: math
    since: 8.1.RC1
    types: {T: [floats, integers, bool]}
    strided: [out]
  forms:
    isfinite: aclnnIsFinite
samples:
  fill: {self: 'normal(0, 1e39)'}
