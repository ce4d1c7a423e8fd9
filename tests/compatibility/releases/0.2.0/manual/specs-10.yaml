format: 2
name: npu_gate
doc: Multiplies each row by a sigmoid of `weight`.
args: {x: 'f32[M, D]', weight: 'f32[D]'}
keywords: {save: bool = false}
outputs:
  y: {is: 'f32[M, D]', may_alias: [x]}
  saved: {is: 'f32[M * D]', when: save, else: [0], per: M}
split: [M]
reference: crate::gate
backward:
  op: npu_gate_backward           # a spec in the same folder
  saving: {save: true}            # attributes that make the forward save what it needs
  args: {grad_y: grad(y), state: saved}
  only_for: {x: [weight]}         # `x` is saved, and passed, only if `weight` needs its gradient
  gives: {x: grad_x, weight: grad_weight}
