format: 2
doc: The logarithm to base 10.
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::math::log10
  cpu: crate::cpu::aten::math::log10
  promotion: int_to_float
  aclnn:
    header: aclnnop/aclnn_log10.h
    source: ops-math/math/log/op_api/aclnn_log10.cpp
    library: math
    since: 8.1.RC1
    types: {T: [floats, integers, bool, complex]}
    strided: [out]
  foreach:
    header: aclnnop/aclnn_foreach_log10.h
    source: ops-nn/foreach/foreach_log10/op_host/foreach_log10_def.cpp
    library: nn
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T: [f32, f16, bf16]}
  forms:
    log10: aclnnLog10
    log10_: aclnnInplaceLog10
    _foreach_log10: aclnnForeachLog10
samples:
  fill: {self: 'uniform(0, 20)'}
