format: 2
doc: The gradient of `hardsigmoid`.
types:
  T: &any [floats, float8s]
  U: *any
args:
  grad_output: T[...]
  self: U[...]
elementwise:
  function: crate::reference::aten::activation::hardsigmoid_backward
  cpu: crate::cpu::aten::activation::hardsigmoid_backward
  aclnn:
    header: aclnnop/aclnn_hardsigmoid_backward.h
    source: ops-nn/activation/hard_sigmoid_grad/op_api/aclnn_hardsigmoid_backward.cpp
    library: nn
    since: 8.1.RC1
    types: {T|U: [f32, f16, bf16]}
    casts: [out]
    strided: [out]
    require:
      - {that: shape(self) == shape(grad_output), else: '`self` must have shape {shape(grad_output)}, got {self}'}
  forms:
    hardsigmoid_backward: aclnnHardsigmoidBackward
samples:
  fill: {self: 'normal(0, 3)'}
