format: 2
name: npu_transpose_batchmatmul
doc: |
  A batched matrix product whose result has the rows first: `out[m, b] = input[b, m] @ weight[b]`,
  rounded once. Multi-head latent attention projects each head with it.
types: {T: [f16, bf16, f32]}
args:
  input: {is: 'T[M, B, K] if rows_first | [B, M, K]', strided: true}
  weight: {is: 'T[B, N, K] if columns_first | [B, K, N]', strided: true}
keywords:
  bias: tensor?
  scale: tensor?
  perm_x1: {is: 'int[]?', doc: '`[0, 1, 2]` by default, or `[1, 0, 2]` for an `input` of `[M, B, K]`.'}
  perm_x2: {is: 'int[]?', doc: '`[0, 1, 2]` by default, or `[0, 2, 1]` for a `weight` of `[B, N, K]`.'}
  perm_y: {is: 'int[]?', doc: 'Only `[1, 0, 2]`, the default.'}
  batch_split_factor: int? = 1
lacks: [bias, scale]
let:
  input_order: perm_x1 ?? [0, 1, 2]
  weight_order: perm_x2 ?? [0, 1, 2]
  out_order: perm_y ?? [1, 0, 2]
  factor: batch_split_factor ?? 1
  rows_first: input_order == [1, 0, 2]
  columns_first: weight_order == [0, 2, 1]
require:
  - {that: 'rows_first or input_order == [0, 1, 2]', else: '`perm_x1` must be [0, 1, 2] or [1, 0, 2], got {perm_x1}'}
  - {that: 'columns_first or weight_order == [0, 1, 2]', else: '`perm_x2` must be [0, 1, 2] or [0, 2, 1], got {perm_x2}'}
  - {that: 'out_order == [1, 0, 2]', else: '`perm_y` must be [1, 0, 2], got {perm_y}'}
  - {that: factor == 1, lacks: true, else: 'only a `batch_split_factor` of 1 is supported, got {factor}'}
outputs:
  out: {is: 'T[M, B, N]', tolerance: {floor: tensor}}
idle: K == 0
split: [M, B, N]
reference: crate::reference::transpose_batchmatmul
cpu: crate::cpu::transpose_batchmatmul
aclnn:
  - name: aclnnTransposeBatchMatMul
    header: aclnnop/aclnn_transpose_batch_mat_mul.h
    source: ops-nn/matmul/transpose_batch_mat_mul
    # Unverified: the torch_npu for 8.2 is the first to call it.
    since: 8.2.RC1
    library: nn
    chips: [A2, A3, 950]
    refuses_empty: [A2, A3, 950]
    inherit: true
    params:
      x1: tensor = input
      x2: tensor = weight
      bias: tensor?
      scale: tensor?
      perm_x1: int[] = input_order
      perm_x2: int[] = weight_order
      perm_y: int[] = out_order
      # It can only allow a chip to round f32 factors.
      cube_math_type: {is: int8 = 0, any: true}
      batch_split_factor: int32 = factor
      out: tensor
    strided: [out]
    require:
      - that: not columns_first
        on: &older [A2 before 9.1, A3 before 9.1]
        else: '`perm_x2` must be [0, 1, 2]'
      - {that: rows_first or not columns_first, on: [A2, A3], else: 'a `perm_x2` of [0, 2, 1] needs a `perm_x1` of [1, 0, 2]'}
      - that: max(B, N) < 65536 and (rows_first or K < 65536)
        on: [A2, A3]
        else: 'the batch, `N` and, unless the rows are first, `K` must be below 65536, got {B}, {N} and {K}'
      - {that: not rows_first or B * K < 65536, on: *older, else: 'a row of the input must be below 65536, got {B} times {K}'}
      - that: K % 128 == 0 and N % 128 == 0
        on: [A2 before 9.0, A3 before 9.0]
        else: '`K` and `N` must be multiples of 128, got {K} and {N}'
      - {that: K % 16 == 0 and N % 16 == 0, on: *older, else: '`K` and `N` must be multiples of 16, got {K} and {N}'}
  - name: aclnnTransposeBatchMatMulWeightNz
    extends: aclnnTransposeBatchMatMul
    since: 9.1.0
    types: {x2: [f16, bf16]}
    tiled: {x2: always}
    require:
      - {that: K != 1 and N != 1, else: 'a weight in NZ must not have a single row or column, got {weight}'}
      - {that: contiguous(weight), lacks: true, else: a weight in NZ is not supported as a transposed view}
samples:
  sizes:
    - {M: 3, B: 2, K: 128, N: 128, perm_x1: [1, 0, 2], perm_y: [1, 0, 2]}
    - {M: 11, B: 3, K: 16, N: 48}
    - {M: 5, B: 4, K: 37, N: 19, perm_x1: [1, 0, 2], perm_x2: [0, 2, 1]}
    - {M: 2, B: 2, K: 0, N: 3}
    - {M: 0, B: 16, K: 16, N: 16, perm_x1: [1, 0, 2]}
  refused:
    - {set: {perm_x1: [2, 0, 1]}, says: '`perm_x1` must be'}
    - {set: {perm_x2: [1, 0, 2]}, says: '`perm_x2` must be'}
    - {set: {perm_y: [0, 1, 2]}, says: '`perm_y` must be'}
    - {set: {batch_split_factor: 2}, says: only a `batch_split_factor` of 1}
