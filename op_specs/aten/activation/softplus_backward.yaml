format: 2
doc: The gradient of `softplus`.
types:
  T: [floats, float8s]
  U: [floats, float8s, integers, bool]
args:
  grad_output: T[...]
  self: U[...]
  beta: scalar
  threshold: scalar
elementwise:
  function: crate::reference::aten::activation::softplus_backward
  cpu: crate::cpu::aten::activation::softplus_backward
  aclnn:
    header: aclnnop/aclnn_softplus_backward.h
    source: ops-nn/activation/softplus_v2_grad/op_api/aclnn_softplus_backward.cpp
    library: nn
    since: 8.1.RC1
    types:
      T|out: [floats]
      U: [floats, integers, bool]
    casts: [out]
    strided: [out]
    require:
      - {that: shape(self) == shape(grad_output), else: '`self` must have shape {shape(grad_output)}, got {self}'}
  forms:
    softplus_backward: aclnnSoftplusBackward
samples:
  vary: {beta: [1, 0.5], threshold: [20, 2]}
  fill: {self: 'normal(0, 3)'}
