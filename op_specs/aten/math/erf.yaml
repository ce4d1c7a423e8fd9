format: 2
doc: The error function.
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::math::erf
  cpu: crate::cpu::aten::math::erf
  promotion: int_to_float
  aclnn:
    header: aclnnop/aclnn_erf.h
    source: ops-math/math/erf/op_api/aclnn_erf.cpp
    library: math
    since: 8.1.RC1
    types: {T: [floats, i64, bool]}
    casts: [out]
    strided: [out]
  foreach:
    header: aclnnop/aclnn_foreach_erf.h
    source: ops-nn/foreach/foreach_erf/op_host/foreach_erf_def.cpp
    library: nn
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T: [f32, f16, bf16]}
  forms:
    erf: aclnnErf
    erf_: aclnnInplaceErf
    _foreach_erf: aclnnForeachErf
samples:
  fill: {self: 'normal(0, 2)'}
