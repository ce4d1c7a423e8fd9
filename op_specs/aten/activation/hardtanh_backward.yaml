format: 2
doc: The gradient of `hardtanh`.
types: {T: [floats, float8s]}
args:
  grad_output: T[...]
  self: T[...]
  min_val: scalar
  max_val: scalar
elementwise:
  function: crate::reference::aten::activation::hardtanh_backward
  cpu: crate::cpu::aten::activation::hardtanh_backward
  aclnn:
    header: aclnnop/aclnn_hardtanh_backward.h
    source: ops-nn/activation/hardtanh_grad/op_api/aclnn_hardtanh_backward.cpp
    library: nn
    since: 8.1.RC1
    types: {T|out: [f32, f16, bf16]}
    casts: [out]
    strided: [out]
    require:
      - {that: shape(self) == shape(grad_output), else: '`self` must have shape {shape(grad_output)}, got {self}'}
  forms:
    hardtanh_backward: aclnnHardtanhBackward
samples:
  vary: {min_val: [-1, 0], max_val: [1, 2.5]}
  fill: {self: 'normal(0, 3)'}
