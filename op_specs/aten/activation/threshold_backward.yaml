format: 2
doc: The gradient of `threshold`.
types: {T: [floats, integers, wide_unsigned, float8s]}
args:
  grad_output: T[...]
  self: T[...]
  threshold: scalar
elementwise:
  function: crate::reference::aten::activation::threshold_backward
  cpu: crate::cpu::aten::activation::threshold_backward
  aclnn:
    header: aclnnop/aclnn_threshold_backward.h
    source: ops-nn/activation/threshold_grad_v2_d/op_api/aclnn_threshold_backward.cpp
    library: nn
    since: 8.1.RC1
    types: {T: {all: [f32, f16, bf16, i32, i8, u8], 950: [i64]}}
    strided: [out]
    require:
      - that: T != i64 or number(threshold) == 0
        on: [950]
        else: '`threshold` must be 0 for i64, got {threshold}'
  forms:
    threshold_backward: aclnnThresholdBackward
samples:
  vary: {threshold: [0, 1.5]}
  fill: {self: 'normal(0, 3)'}
