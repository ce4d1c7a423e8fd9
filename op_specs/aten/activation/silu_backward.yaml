format: 2
doc: The gradient of `silu`.
types:
  T: &any [floats, float8s]
  U: *any
args:
  grad_output: T[...]
  self: U[...]
elementwise:
  function: crate::reference::aten::activation::silu_backward
  cpu: crate::cpu::aten::activation::silu_backward
  aclnn:
    header: aclnnop/aclnn_silu_backward.h
    source: ops-nn/activation/silu_grad/op_api/aclnn_silu_backward.cpp
    library: nn
    since: 8.1.RC1
    types: {T|U|out: [f32, f16, bf16]}
    strided: [out]
    require:
      - that: shape(self) == shape(grad_output)
        on: [A2, A3]
        else: '`self` must have shape {shape(grad_output)}, got {self}'
      - {that: T == U, on: [A2, A3], else: '`self` must have dtype {T}, got {U}'}
  forms:
    silu_backward: aclnnSiluBackward
samples:
  fill: {self: 'normal(0, 3)'}
