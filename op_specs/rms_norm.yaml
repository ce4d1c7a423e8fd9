format: 2
name: npu_rms_norm
doc: |
  RMSNorm over the trailing axes that `gamma` has.

  `rstd = 1 / sqrt(mean(self * self) + epsilon)` and `y = self * rstd * gamma`, rounded once.
types:
  T: [f16, bf16, f32]
  G: [T, f32]
args:
  self: T[*rows, *columns]
  gamma: G[*columns{1..8}]
  epsilon: float = 1e-6
require:
  - {that: prod(columns) > 0, else: '`gamma` must not be empty'}
  - {that: epsilon >= 0, else: '`epsilon` must not be negative, got {epsilon}'}
outputs:
  y: T[*rows, *columns]
  rstd: {is: 'f32[*rows, *ones(len(columns))]', doc: Saved for the backward. It has no gradient.}
split: [rows]
reference: crate::reference::rms_norm
cpu: crate::cpu::rms_norm
backward:
  op: npu_rms_norm_backward
  args: {dy: grad(y)}
  gives: {self: dx, gamma: dgamma}
aclnn:
  - name: aclnnRmsNorm
    header: aclnnop/aclnn_rms_norm.h
    source: ops-nn/norm/rms_norm
    since: 8.1.RC1
    library: nn
    chips: [A2, A3, 950]
    types:
      T: [f16, bf16, f32]
      G: [T, f32]
    params:
      self: T[*rows, *columns]
      gamma: G[*columns{1..8}]
      epsilon: double
      y: T[*rows, *columns]
      rstd: f32[*kept]
    require:
      # C never counts its elements, and would write past the end of one that is too small.
      - that: prod(kept) >= prod(rows) and kept[:len(rows)] == rows[:len(kept)] or prod(rows) == 0
        status: 561002
        else: '`rstd` must start with the axes {rows}, got {rstd}'
      - {that: prod(columns) > 0, status: 561002, else: '`gamma` must not be empty'}
      - {that: epsilon >= 0, status: 561002, else: '`epsilon` must not be negative, got {epsilon}'}
samples:
  sizes:
    - {rows: [3], columns: [40]}
    - {rows: [], columns: [17]}
    - {rows: [2, 5], columns: [333]}
    - {rows: [4], columns: [3, 11]}
    - {rows: [48], columns: [576]}
    - {rows: [7], columns: [7168]}
    - {rows: [0], columns: [4096]}
  vary:
    epsilon: [1e-6, 0.5]
  fill:
    gamma: normal(1, 0.3)
  refused:
    - {set: {epsilon: -1}, says: must not be negative}
    - {set: {columns: [0]}, says: must not be empty}
    - {set: {columns: []}, says: rank 1 to 8}
