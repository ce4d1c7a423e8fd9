format: 2
name: npu_gate_backward
doc: The gradients of `npu_gate`.
args:
  grad_y: f32[M, D]
  state: {is: 'f32[M * D]', per: M}
  weight: f32[D]
  x: f32[M, D]?
outputs:
  grad_x: f32[M, D]
  grad_weight: {is: 'f32[D]', summed: true}
split: [M]
reference: crate::gate_backward
