format: 2
doc: The natural logarithm.
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::math::log
  cpu: crate::cpu::aten::math::log
  promotion: int_to_float
  aclnn:
    header: aclnnop/aclnn_log.h
    source: ops-math/math/log/op_api/aclnn_log.cpp
    library: math
    since: 8.1.RC1
    types:
      T: [floats, integers, bool, complex]
      out: [floats, complex]
    casts: [out]
    strided: [out]
  foreach:
    header: aclnnop/aclnn_foreach_log.h
    source: ops-nn/foreach/foreach_log/op_host/foreach_log_def.cpp
    library: nn
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T: [f32, f16, bf16]}
  forms:
    log: aclnnLog
    log_: aclnnInplaceLog
    _foreach_log: aclnnForeachLog
samples:
  fill: {self: 'uniform(0, 20)'}
