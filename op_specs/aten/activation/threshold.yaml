format: 2
doc: '`value` where `self` is at most `threshold`, and `self` elsewhere.'
types: {T: [floats, integers, wide_unsigned, float8s]}
args:
  self: T[...]
  threshold: scalar
  value: scalar
elementwise:
  function: crate::reference::aten::activation::threshold
  cpu: crate::cpu::aten::activation::threshold
  aclnn:
    header: aclnnop/aclnn_threshold.h
    source: ops-nn/activation/threshold/op_host/op_api/aclnn_threshold.cpp
    library: nn
    since: 8.1.RC1
    types: {T: [f32, f16, bf16, integers]}
    casts: {out: any}
    strided: [out]
    require:
      - that: can_cast(T, dtype(out))
        on: [A2, A3]
        else: '`out` has dtype {dtype(out)}, and cannot hold a result of {T}'
  forms:
    threshold: aclnnThreshold
    threshold_: aclnnInplaceThreshold
samples:
  vary: {threshold: [0, 1.5], value: [7, 0.25]}
  fill: {self: 'normal(0, 3)'}
