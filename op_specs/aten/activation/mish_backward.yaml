format: 2
doc: The gradient of `mish`. Unlike PyTorch, it promotes its operands.
types:
  T: &any [floats, float8s]
  U: *any
args:
  grad_output: T[...]
  self: U[...]
elementwise:
  function: crate::reference::aten::activation::mish_backward
  cpu: crate::cpu::aten::activation::mish_backward
  aclnn:
    header: aclnnop/aclnn_mish_backward.h
    source: ops-nn/activation/mish_grad/op_api/aclnn_mish_backward.cpp
    library: nn
    since: 8.1.RC1
    types: {T|U|out: [f32, f16, bf16]}
    casts: [out]
    strided: [out]
  forms:
    mish_backward: aclnnMishBackward
samples:
  fill: {self: 'normal(0, 3)'}
