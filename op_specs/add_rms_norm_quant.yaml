format: 2
name: npu_add_rms_norm_quant
doc: |
  Residual add, RMSNorm, then quantisation to i8 with given scales.

  With `s = x1 + x2` unrounded, `y1 = (s / sqrt(mean(s * s) + epsilon) * gamma + beta) / scales1 + zero_points1`,
  as `npu_quantize` rounds it. Without `div_mode` it multiplies by the scales.
types:
  T: [f16, bf16, f32]
  S: [f32, T]
  Z: [i32, i8, S]
args:
  x1: T[*rows, *columns]
  x2: T[*rows, *columns]
  gamma: T[*columns{1..8}]
  scales1: S[*columns]
  zero_points1: Z[*columns]?
  beta: T[*columns]? = none
  scales2: tensor? = none
  zero_points2: tensor? = none
keywords:
  axis: int = -1
  epsilon: float = 1e-6
  div_mode: bool = true
  dst_type: {is: 'dtype?', doc: 'Only i8, the default.'}
lacks: [scales2, zero_points2, axis]
let:
  Y: dst_type ?? i8
require:
  - {that: Y == i8, lacks: true, else: 'only the `dst_type` i8 is supported, got {Y}'}
  - {that: prod(columns) > 0, else: '`gamma` must not be empty'}
  - {that: epsilon >= 0, else: '`epsilon` must not be negative, got {epsilon}'}
outputs:
  y1: {is: 'Y[*rows, *columns]', compare: quantised}
  y2: {is: 'Y[*rows, *columns]', doc: 'For `scales2`. It is zero on the CPU, and an NPU does not write it.', written: 0, compare: exact}
  x: {is: 'T[*rows, *columns]', doc: The sum of `x1` and `x2`.}
split: [rows]
reference: crate::reference::add_rms_norm_quant
cpu: crate::cpu::add_rms_norm_quant
aclnn:
  - name: aclnnAddRmsNormQuantV2
    header: aclnnop/aclnn_add_rms_norm_quant_v2.h
    source: ops-nn/norm/add_rms_norm_quant_v2
    # Unverified: the torch_npu for 8.3 is the first to call it.
    since: 8.3.RC1
    library: nn
    chips: [A2, A3, 950]
    when: {950: beta}
    inherit: true
    types: &halves
      x1: {all: [f16, bf16], 950: [f32]}
    params:
      x1: tensor
      x2: tensor
      gamma: tensor
      scales1: tensor
      scales2: tensor?
      zero_points1: tensor?
      zero_points2: tensor?
      beta: tensor?
      axis: int64
      epsilon: double
      div_mode: bool
      y1: tensor
      y2: tensor
      x: tensor
      rms_norm_out: tensor? = none
    strided: [y1, y2, x]
    require:
      # It first casts f16 scales to f32, and i8 zero points to i32.
      - that: 'not zero_points1 or (if S == bf16 then Z == bf16 else Z in [i32, i8])'
        on: [A2, A3]
        else: '`zero_points1` must be bf16 if `scales1` is, and else i32 or i8, got {Z}'
      - &pairs
        that: not zero_points1 or Z == S or Z == i32 and S == f32 and T != f32
        on: [950]
        else: '`zero_points1` must have the dtype of `scales1`, or be i32 beside f32 scales of a 16-bit input, got {Z}'
  - name: aclnnAddRmsNormQuant
    header: aclnnop/aclnn_add_rms_norm_quant.h
    source: ops-nn/norm/add_rms_norm_quant
    since: 8.1.RC1
    library: nn
    chips: [A2, A3, 950]
    when: not beta
    inherit: true
    types: *halves
    params:
      x1: tensor
      x2: tensor
      gamma: tensor
      scales1: tensor
      scales2: tensor?
      zero_points1: tensor?
      zero_points2: tensor?
      axis: int64
      epsilon: double
      div_mode: bool
      y1: tensor
      y2: tensor
      x: tensor
    strided: {since 8.5: [y1, y2, x]}
    require:
      - that: S != f16 and (not zero_points1 or Z == (if S == bf16 then bf16 else i32))
        on: [A2, A3]
        else: '`scales1` and `zero_points1` must be f32 and i32, or both bf16'
      - *pairs
      - {that: div_mode, on: [A2 before 8.5, A3 before 8.5], else: '`div_mode` must be on'}
samples:
  sizes:
    - {rows: [3], columns: [40]}
    - {rows: [2, 5], columns: [333]}
    - {rows: [4], columns: [3, 11]}
    - {rows: [0], columns: [4096]}
  vary:
    epsilon: [1e-6, 0.5]
    div_mode: [true, false]
  fill:
    gamma: normal(1, 0.3)
    scales1: if div_mode then uniform(0.01, 0.04) else uniform(25, 100)
    zero_points1: integers(-20, 20)
  refused:
    - {set: {epsilon: -1}, says: must not be negative}
    - {set: {dst_type: f8e4m3}, says: only the `dst_type` i8}
    - {set: {axis: 0}, says: not supported}
