format: 2
name: npu_weight_quant_batchmatmul
doc: |
  A float matrix times integer weights: `y = x @ ((weight + antiquant_offset) * antiquant_scale) + bias`,
  rounded once.

  The offset is added, so negate a zero point. With `antiquant_group_size`, that many rows of `weight`
  share a row of scales.
types:
  T: [f16, bf16, f32]
  # No sample has int4 itself, which no torch tensor can hold.
  W: [i8, i32, int4]
  B: [f32, T]
  A: [T]
args:
  x: T[M, K]
  weight:
    is: W[R, C]
    doc: >-
      `[K, N]` in i8 or int4, or the i32 from `npu_convert_weight_to_int4pack`: `[K, N / 8]`, or the transpose of
      a packed `[N, K / 8]`.
  antiquant_scale: A[groups, N] if grouped | [N] | [1, N] | [1] | [1, 1]
  antiquant_offset: A[groups, N] if grouped | [N] | [1, N] | [1] | [1, 1]? = none
  quant_scale: tensor? = none
  quant_offset: tensor? = none
  bias: B[N] | [1, N]? = none
  antiquant_group_size: int = 0
  inner_precise: {is: int = 0, doc: '1 lets an NPU trade precision for speed.'}
  weight_dtype: dtype? = none
lacks: [quant_scale, quant_offset, weight_dtype]
let:
  packs_rows: W == i32 and R != K
  N: if W == i32 and not packs_rows then 8 * C else C
  grouped: antiquant_group_size > 0
  groups: (K - 1) / max(antiquant_group_size, 1) + 1
require:
  - {that: antiquant_group_size >= 0, else: '`antiquant_group_size` must not be negative, got {antiquant_group_size}'}
  - {that: 'inner_precise in [0, 1]', else: '`inner_precise` must be 0 or 1, got {inner_precise}'}
  - {that: K > 0, else: the shared dimension must not be empty}
  - that: R * (if packs_rows then 8 else 1) == K
    else: '`weight` must have the {K} rows that `x` has columns, or as int4 an eighth of them, got {R}'
outputs:
  y: T[M, N]
split: [M]
reference: crate::reference::weight_quant_batchmatmul
cpu: {function: crate::cpu::weight_quant_batchmatmul, transposed: [weight]}
aclnn:
  - name: aclnnWeightQuantBatchMatmulV2
    header: aclnnop/aclnn_weight_quant_batch_matmul_v2.h
    source: ops-nn/matmul/weight_quant_batch_matmul_v2
    since: 8.1.RC1
    library: nn
    chips: [A2, A3, 950]
    refuses_empty: [A2, A3, 950]
    when: inner_precise == 0
    inherit: true
    types: {x: [f16, bf16]}
    params: &params
      x: tensor
      weight: tensor
      antiquant_scale: tensor
      antiquant_offset: tensor?
      quant_scale: tensor?
      quant_offset: tensor?
      bias: tensor?
      antiquant_group_size: int32
      y: tensor
    tiled: {weight: optional}
    let:
      has_table: grouped and min(groups, N) > 1
    require:
      - that: antiquant_group_size % 32 == 0 and antiquant_group_size < K
        else: '`antiquant_group_size` must be a multiple of 32 below {K}, got {antiquant_group_size}'
      - &offset
        that: not antiquant_offset or shape(antiquant_offset) == shape(antiquant_scale)
        else: '`antiquant_offset` must have the shape of `antiquant_scale`'
      - {that: not bias or T == bf16 or B == f16, else: '`bias` must be f16 for f16, got {B}'}
      - {that: not bias or T == f16 or B == f32, on: [A2, A3], else: '`bias` must be f32 for bf16, got {B}'}
      - that: max([K, N, if transposed(x) then M else 0]) <= 65535
        on: [A2, A3]
        else: 'K and N, and M if `x` is transposed, can be at most 65535, got {x} and {weight}'
      - that: (contiguous(x) or transposed(x)) and (contiguous(weight) or transposed(weight)) and (not bias or contiguous(bias))
        else: '`x` and `weight` must be contiguous or transposed, and `bias` contiguous'
      - {that: not transposed(x), on: [950 since 9.1], else: '`x` must not be transposed'}
      # A single column is taken as the transpose of a row.
      - that: W != int4 or (if transposed(weight) or N == 1 then K else N) % 2 == 0
        else: an int4 `weight` must have whole bytes along the axis that is contiguous
      - that: W != i32 or min(R, C) == 1 or packs_rows == transposed(weight)
        else: an int4 `weight` must be packed along the axis that is contiguous
      - that: transposed(weight) or contiguous(antiquant_scale) and (not antiquant_offset or contiguous(antiquant_offset))
        else: the scales and offsets of a contiguous `weight` must be contiguous
      - that: &alike >-
          not has_table or not transposed(weight)
          or transposed(antiquant_scale) and (not antiquant_offset or transposed(antiquant_offset))
        on: [950]
        else: the scales and offsets of a transposed `weight` must be transposed
      - {that: not tiled(weight), on: [950], else: '`weight` must not be in NZ'}
      - that: not tiled(weight) or W == i8 or grouped or numel(antiquant_scale) > 1
        else: an int4 `weight` in NZ needs a scale for each channel or group
      - that: not tiled(weight) or W == i8 or grouped != transposed(weight) and (not grouped or not transposed(x))
        else: an int4 `weight` in NZ must be transposed for scales by channel; for groups, neither it nor `x` may be
      - that: not tiled(weight) or W == i8 or not grouped or antiquant_group_size in [64, 128] and K % antiquant_group_size == 0 and N % 64 == 0
        else: an int4 `weight` in NZ needs whole groups of 64 or 128 rows, and a multiple of 64 columns
      # These take them to be, unchecked.
      - {that: *alike, on: [A2, A3], unreliable: true, else: the scales and offsets of a transposed `weight` must be transposed}
  - name: aclnnWeightQuantBatchMatmulV3
    extends: aclnnWeightQuantBatchMatmulV2
    header: aclnnop/aclnn_weight_quant_batch_matmul_v3.h
    when:
    params: {antiquant_group_size: same, inner_precise: int32}
  - name: aclnnWeightQuantBatchMatmulNz
    header: aclnnop/aclnn_weight_quant_batch_matmul_nz.h
    source: ops-nn/matmul/weight_quant_batch_matmul_v2
    since: 8.5.0
    library: nn
    chips: [950]
    refuses_empty: [950]
    inherit: true
    omits: [inner_precise]
    types: {x: [f16, bf16]}
    params: *params
    tiled: {weight: always}
    require:
      - {that: W != i8, on: [before 9.0], lacks: true, else: an i8 `weight` in NZ is supported from CANN 9.0 on}
      - {that: W == i8, lacks: true, else: on this chip a `weight` in NZ is supported only in i8}
      - that: not grouped and numel(antiquant_scale) > 1
        else: an i8 `weight` in NZ needs a scale for each channel
      - {that: contiguous(x), else: '`x` must be contiguous'}
      - {that: 'max(K, N) <= 65535', else: 'K and N can be at most 65535, got {weight}'}
      - *offset
      - {that: not bias or B == (if T == bf16 then f32 else T), else: '`bias` must be f16 for f16, and f32 for bf16, got {B}'}
samples:
  modes:
    int8:
      set: {W: i8}
      sizes:
        - {M: 3, K: 45, R: 45, C: 19, B: f32, T: bf16}
        - {M: 11, K: 80, R: 80, C: 70, antiquant_group_size: 32, T: f16, B: f16}
        - {M: 17, K: 576, R: 576, C: 96, inner_precise: 1}
    int4:
      set: {W: i32, antiquant_group_size: 32}
      sizes:
        - {M: 9, K: 72, R: 72, C: 9}
        - {M: 2, K: 72, R: 9, C: 21, T: f16, B: f16}
        - {M: 10, K: 40, R: 5, C: 3, antiquant_group_size: 0, T: bf16, antiquant_offset: false, bias: false}
        - {M: 2, K: 2112, R: 2112, C: 24, antiquant_group_size: 96}
  fill:
    antiquant_scale: uniform(0.01, 0.1)
    antiquant_offset: uniform(-4, 4)
  refused:
    - {set: {R: 44}, says: must have the 45 rows}
    - {set: {inner_precise: 2}, says: must be 0 or 1}
    - {set: {weight_dtype: int4}, says: not supported}
