format: 2
name: npu_rms_norm_backward
doc: |
  The gradients of `npu_rms_norm`.

  With `n = self * rstd` and `g = dy * gamma`, `dx = (g - n * mean(g * n)) * rstd`, and `dgamma` is
  the sum of `dy * n` over the rows.
types:
  T: [f16, bf16, f32]
  G: [T, f32]
args:
  dy: T[*rows, *columns]
  self: T[*rows, *columns]
  gamma: G[*columns{1..8}]
  rstd: f32[*rows, *ones(len(columns))] | [*rows]
let:
  # The C function takes rank 1 only from 8.5.
  some_rows: if len(rows) == 0 then [1] else rows
require:
  - {that: prod(columns) > 0, else: '`gamma` must not be empty'}
outputs:
  dx: T[*rows, *columns]
  dgamma: {is: 'f32[*columns]', summed: true, tolerance: {floor: tensor}}
# With no rows an A2 refuses the call, and a 950 fills `dgamma` with NaN.
idle: prod(rows) == 0
split: [rows]
reference: crate::reference::rms_norm_backward
cpu: crate::cpu::rms_norm_backward
aclnn:
  - name: aclnnRmsNormGrad
    header: aclnnop/aclnn_rms_norm_grad.h
    source: ops-nn/norm/rms_norm_grad
    since: 8.1.RC1
    library: nn
    chips: [A2, A3, 950]
    refuses_empty: [A2, A3, 950]
    types:
      T: [f16, bf16, f32]
      G: [T, f32]
    params:
      dy: T[*rows, *columns] = view(dy, [*some_rows, *columns])
      self: T[*rows, *columns] = view(self, [*some_rows, *columns])
      rstd: f32[*kept] = view(rstd, [*some_rows, *ones(len(columns))])
      gamma: G[*columns{1..8}]
      dx: T[*rows, *columns] = view(dx, [*some_rows, *columns])
      dgamma: f32[*columns]
    require:
      - {that: rank(self) >= 2, on: [before 8.5], status: 561002, else: '`self` must have rank 2 to 8, got {self}'}
      - that: prod(kept) == prod(rows) and kept[:len(rows)] == rows[:len(kept)]
        status: 561002
        else: '`rstd` must have the axes {rows}, and no others but of size 1, got {rstd}'
