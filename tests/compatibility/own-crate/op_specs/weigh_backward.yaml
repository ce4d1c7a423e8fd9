name: npu_weigh_backward
doc: The gradients of `npu_weigh_columns`.
types:
  T: [f16, bf16, f32]
  W: [T, f32]
args:
  grad: T[*rows{1..2}, D]
  weight: W[D] | [1, D]
  inputs: {is: 'f32[prod(rows) * D]', per: rows}
  gain: float
outputs:
  grad_x: T[*rows, D]
  grad_weight: {is: 'W[*shape(weight)]', summed: true, tolerance: {floor: tensor}}
idle: prod(rows) == 0
split: [rows]
reference: crate::weigh_backward
