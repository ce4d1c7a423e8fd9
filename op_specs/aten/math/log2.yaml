format: 2
doc: The logarithm to base 2.
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::math::log2
  cpu: crate::cpu::aten::math::log2
  promotion: int_to_float
  aclnn:
    header: aclnnop/aclnn_log2.h
    source: ops-math/math/log/op_api/aclnn_log2.cpp
    library: math
    since: 8.1.RC1
    types:
      T: [floats, integers, bool, complex]
      out: [floats, complex]
    casts: [out]
    strided: [out]
  foreach:
    header: aclnnop/aclnn_foreach_log2.h
    source: ops-nn/foreach/foreach_log2/op_host/foreach_log2_def.cpp
    library: nn
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T: [f32, f16, bf16]}
  forms:
    log2: aclnnLog2
    log2_: aclnnInplaceLog2
    _foreach_log2: aclnnForeachLog2
samples:
  fill: {self: 'uniform(0, 20)'}
