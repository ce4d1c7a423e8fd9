format: 2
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
    source: ops-nn/norm/add_rms_norm
    since: 8.1.RC1
    library: nn
    chips: [A2, A3, 950]
    types: {T: [f16, bf16, f32]}
    params:
      x1: T[*sizes{1..8}]
      x2: T[*sizes]
      gamma: T[*columns{1..8}]
      epsilon: double
      y: T[*sizes]
      rstd: {is: 'f32[*kept]?', when: prod(columns) > 0, else: any}
      x: T[*sizes]?
    strided: {since 9.0: [y, rstd, x]}
    let:
      rows: sizes[:-len(columns)]
      kept: if rstd then shape(rstd) else []
    require:
      # A 950 takes the null outputs too, but has no kernel for them.
      - {that: rstd, on: [before 9.0, 950], status: 161001, else: '`rstd` is required'}
      - {that: x or not rstd, status: 161001, else: '`x` can be null only if `rstd` is'}
      - that: 'rstd or T != f32 and columns == [1, sizes[-1]]'
        else: 'with no `rstd`, `gamma` must be f16 or bf16 of shape [1, {sizes[-1]}], got {gamma}'
      - that: 'not rstd or sizes == [*rows, *columns]'
        else: '`x1` must end in the axes of `gamma`, {columns}, got {x1}'
      - that: 'not rstd or kept == [*rows, *ones(len(columns))]'
        on: [before 9.0]
        status: 561002
        else: '`rstd` must have shape {[*rows, *ones(len(columns))]}, got {rstd}'
      - that: 'not rstd or kept == [*rows, *ones(len(columns))] or prod(kept) == 1 and prod(rows) == 1'
        on: [since 9.0]
        status: 561103
        else: '`rstd` must have shape {[*rows, *ones(len(columns))]}, got {rstd}'
      - {that: prod(columns) > 0, on: [before 9.0], else: '`gamma` must not be empty'}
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
