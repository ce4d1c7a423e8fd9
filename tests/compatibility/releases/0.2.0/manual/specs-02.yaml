format: 2
name: npu_project
overload: halves
rust: project
doc: Multiplies the first half of each row by `weight`.
args:
  x: {is: 'f32[M, D]', doc: The rows.}
  weight: f32[half, N]
keywords:
  group_size: int = 0
lacks: [group_size]
let:
  half: D / 2
require:
  - {that: D % 2 == 0, else: 'a row must have two halves, got {D} values'}
  - {that: N <= 65535, else: a weight of more than 65535 columns, lacks: true}
  - {that: N != 1, else: use a dot product for one column, own_calls_only: true}
outputs:
  y: f32[M, N]
idle: D == 0
split: [M, {N: M > 1}]
reference: crate::reference::project
cpu: {function: crate::cpu::project, transposed: [weight]}
composed: crate::composed::project
derivative: my_ops.gradients:project
