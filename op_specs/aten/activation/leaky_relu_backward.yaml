format: 2
doc: The gradient of `leaky_relu`.
types:
  T: &any [floats, float8s]
  U: *any
args:
  grad_output: T[...]
  self: U[...]
  negative_slope: scalar
  self_is_result: bool
require:
  - that: not self_is_result or number(negative_slope) >= 0
    else: with a negative slope, the result does not tell the sign of the input
elementwise:
  function: crate::reference::aten::activation::leaky_relu_backward
  cpu: crate::cpu::aten::activation::leaky_relu_backward
  aclnn:
    header: aclnnop/aclnn_leaky_relu_backward.h
    source: ops-nn/activation/leaky_relu_grad/op_api/aclnn_leaky_relu_backward.cpp
    library: nn
    since: 8.1.RC1
    types: {T|U: [floats]}
    casts: [out]
    strided: [out]
  forms:
    leaky_relu_backward: aclnnLeakyReluBackward
samples:
  vary: {negative_slope: [0.01, -2], self_is_result: [false, true]}
  fill: {self: 'normal(0, 3)'}
