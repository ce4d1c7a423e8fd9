format: 1
name: npu_add_rms_norm
doc: |
  Residual add, then RMSNorm over the trailing axes that `gamma` has.

  With `s = x1 + x2` unrounded, `rstd = 1 / sqrt(mean(s * s) + epsilon)` and `y = s * rstd * gamma`,
  rounded once. An A2 or A3 also rounds `s` and `s * rstd`, which the hardware tolerances allow for.
types: {T: [f16, bf16, f32]}
args:
  x1: T[*rows, *columns]
  x2: T[*rows, *columns]
  gamma: T[*columns{1..8}]
  epsilon: float = 1e-6
require:
  - {that: prod(columns) > 0, else: '`gamma` must not be empty'}
  - {that: epsilon >= 0, else: '`epsilon` must not be negative, got {epsilon}'}
outputs:
  y: T[*rows, *columns]
  # Rounding `s` to bf16 moves it by up to 2^-8.
  rstd: {is: 'f32[*rows, *ones(len(columns))]', tolerance: {hardware: 4e-3}}
  x: {is: 'T[*rows, *columns]', doc: The sum of `x1` and `x2`.}
split: [rows]
reference: crate::reference::add_rms_norm
cpu: crate::cpu::add_rms_norm
aclnn:
  - name: aclnnAddRmsNorm
    header: aclnnop/aclnn_add_rms_norm.h
    since: 8.1.RC1
    library: nn
    chips: [A2, A3, 950]
    types: {T: [f16, bf16, f32]}
    params:
      x1: T[*rows, *columns]
      x2: T[*rows, *columns]
      gamma: T[*columns{1..8}]
      epsilon: double
      y: T[*rows, *columns]
      rstd: f32[*rows, *ones(len(columns))]
      x: T[*rows, *columns]
    require:
      - {that: prod(columns) > 0, else: '`gamma` must not be empty'}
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
