format: 2
doc: The gradient of `tanh`, from its output.
types: {T: [floats, float8s]}
args:
  grad_output: T[...]
  output: T[...]
elementwise:
  function: crate::reference::aten::activation::tanh_backward
  cpu: crate::cpu::aten::activation::tanh_backward
  aclnn:
    header: aclnnop/aclnn_tanh_backward.h
    source: ops-math/math/tanh_grad/op_api/aclnn_tanh_backward.cpp
    library: math
    since: 8.1.RC1
    types: {T: [floats]}
    strided: [out]
  forms:
    tanh_backward: aclnnTanhBackward
samples:
  fill: {output: 'uniform(-0.99, 0.99)'}
