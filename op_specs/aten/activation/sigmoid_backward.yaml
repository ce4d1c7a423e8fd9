format: 2
doc: The gradient of `sigmoid`, from its output.
types:
  T: &any [floats, float8s]
  U: *any
args:
  grad_output: T[...]
  output: U[...]
elementwise:
  function: crate::reference::aten::activation::sigmoid_backward
  cpu: crate::cpu::aten::activation::sigmoid_backward
  aclnn:
    header: aclnnop/aclnn_sigmoid_backward.h
    source: ops-nn/activation/sigmoid_grad/op_api/aclnn_sigmoid_backward.cpp
    library: nn
    since: 8.1.RC1
    types: {T|U|out: [floats, complex]}
    casts: [out]
    strided: [out]
  forms:
    sigmoid_backward: aclnnSigmoidBackward
samples:
  fill: {output: 'uniform(0, 1)'}
