format: 2
doc: The gradient of `elu`.
types: {T: [floats, float8s]}
args:
  grad_output: T[...]
  alpha: scalar
  scale: scalar
  input_scale: scalar
  is_result: bool
  self_or_result: T[...]
require:
  - that: not is_result or number(alpha) >= 0
    else: with a negative `alpha`, the result does not tell the sign of the input
elementwise:
  function: crate::reference::aten::activation::elu_backward
  cpu: crate::cpu::aten::activation::elu_backward
  aclnn:
    header: aclnnop/aclnn_elu_backward.h
    source: ops-nn/activation/elu_grad_v2/op_api/aclnn_elu_backward.cpp
    library: nn
    since: 8.1.RC1
    types: {T: [f32, f16, bf16]}
    casts: [out]
    strided: [out]
    require:
      - that: shape(self_or_result) == shape(grad_output)
        else: '`self_or_result` must have shape {shape(grad_output)}, got {self_or_result}'
  forms:
    elu_backward: aclnnEluBackward
samples:
  vary: {alpha: [1, 1.5], scale: [1, 0.75], input_scale: [1, 2], is_result: [false, true]}
  fill: {self_or_result: 'normal(0, 3)'}
