format: 2
name: npu_quant_matmul
doc: |
  An int8 matrix product, scaled for each channel and perhaps each token.

  `out = (x1 @ x2) * scale * pertoken_scale`, where the product is summed in i32 and the result is
  rounded once. An i32 `bias` is added before the scales, and a float one after them. An i32 result is not scaled.

  The static form has no `pertoken_scale`. Its scale may be packed by `npu_trans_quant_param`, which
  keeps ten bits of the mantissa, and for an f16 result an NPU takes no other. The CPU then truncates an
  f32 scale likewise, since torch_npu packs it first.
types:
  S: [f32, bf16, i64, u64]
  B: [i32, f32, O]
args:
  x1: i8[*batch1{0..4}, M, K]
  x2: {is: 'i8[*batch2{0..4}, K, N]', doc: 'The weight. It may be the transpose of a contiguous `[N, K]`.'}
  scale: S[N] | [1]
keywords:
  offset: tensor?
  pertoken_scale: f32[M]?
  bias: B[N] | [*batch, 1, N]?
  output_dtype: {is: 'dtype?', doc: 'Must be given: f16, bf16, f32, or in the static form i32.'}
  x1_dtype: dtype?
  x2_dtype: dtype?
  pertoken_scale_dtype: dtype?
  scale_dtype: dtype?
  group_sizes: int[]?
  y_scale: tensor?
lacks: [offset, x1_dtype, x2_dtype, pertoken_scale_dtype, scale_dtype, group_sizes, y_scale]
let:
  O: output_dtype ?? i8
  batch: broadcast(batch1, batch2)
require:
  - that: not pertoken_scale or O in [f16, bf16, f32]
    else: 'the per-token form needs an `output_dtype` of f16 or bf16, or f32 on the CPU, got {O}'
  - that: pertoken_scale or O in [f16, bf16, f32, i32]
    lacks: true
    else: 'the static form is supported with an `output_dtype` of f16, bf16 or i32, or f32 on the CPU, got {O}'
  - &narrow {that: 'S != bf16 or O in [bf16, i32]', else: 'a bf16 `scale` needs a bf16 output, or an i32 one'}
  - &packed {that: is_float(S) or not pertoken_scale and O != i32, else: a packed `scale` needs the static form and a float output}
  - &whole
    that: not bias or B == i32 or is_float(S) and (pertoken_scale or O == bf16 or O == f32)
    else: '`bias` must be i32 beside a packed `scale`, and in the static form for an f16 or i32 output'
  - {that: not bias or rank(bias) == 1 or len(batch) == 1, else: a `bias` for each batch needs an output of rank 3}
outputs:
  out: O[*batch, M, N]
split: [M, N, batch]
reference: crate::reference::quant_matmul
cpu: {function: crate::cpu::quant_matmul, transposed: [x2]}
aclnn:
  - name: aclnnQuantMatmulV5
    header: aclnnop/aclnn_quant_matmul_v5.h
    source: ops-nn/matmul/quant_batch_matmul_v4
    since: 8.5.0
    library: nn
    chips: [A2, A3, 950]
    refuses_empty: [A2, A3, before 9.0]
    types:
      O: [f16, bf16, i32]
      S: [f32, bf16, i64, u64]
      B: [i32, f32, O]
    params:
      x1: i8[*batch1{0..4}, M, K]
      x2: i8[*batch2{0..4}, K, N]
      pertoken_scale: f32[M]?
      scale: S[N] | [1]
      y_scale: tensor? = none
      x1_offset: tensor? = none
      x2_offset: tensor? = none
      y_offset: tensor? = none
      bias: B[N] | [*batch, 1, N]?
      # A transposed weight is recognised by its strides.
      transpose_x1: bool = false
      transpose_x2: bool = false
      group_size: int64 = 0
      out: O[*batch, M, N]
    strided: {since 8.5: [out]}
    let:
      batch: broadcast(batch1, batch2)
    require:
      - {that: K > 0, else: the shared dimension must not be empty}
      - that: max(if transposed(x1) then M else K, if transposed(x2) then K else N) <= 65535
        on: [A2 before 9.1, A3 before 9.1]
        else: &inner 'the innermost axis in memory of `x1` and of `x2` can be at most 65535, got {x1} and {x2}'
      # Those releases lift that limit for the per-token form alone.
      - &limit
        that: pertoken_scale or max(if transposed(x1) then M else K, if transposed(x2) then K else N) <= 65535
        on: [A2, A3]
        else: *inner
      - *narrow
      - *packed
      - *whole
      - &static {that: not pertoken_scale or O != i32, else: an i32 output needs the static form}
      - &half
        that: pertoken_scale or O != f16 or not is_float(S)
        else: for an f16 output in the static form, `scale` must be packed by `npu_trans_quant_param`
      - &brain {that: is_float(S) or O == f16, on: [A2, A3], else: a packed `scale` needs an f16 output}
      - {that: not bias or rank(bias) == 1 or len(batch) == 1, else: a `bias` for each batch needs an output of rank 3}
  - name: aclnnQuantMatmulV4
    header: aclnnop/aclnn_quant_matmul_v4.h
    source: ops-nn/matmul/quant_batch_matmul_v3
    since: 8.1.RC1
    library: nn
    chips: [A2, A3, 950]
    refuses_empty: [A2, A3, before 9.0]
    types:
      O: [f16, bf16, i32]
      S: [f32, bf16, i64, u64]
      B: [i32, f32, O]
    params:
      x1: i8[*batch1{0..4}, M, K]
      x2: i8[*batch2{0..4}, K, N]
      scale: S[N] | [1]
      offset: tensor? = none
      pertoken_scale: f32[M]?
      bias: B[N] | [*batch, 1, N]?
      transpose_x1: bool = false
      transpose_x2: bool = false
      out: O[*batch, M, N]
    tiled: {x2: optional}
    strided: {since 8.5: [out]}
    let:
      batch: broadcast(batch1, batch2)
    require:
      - {that: K > 0, else: the shared dimension must not be empty}
      - that: max(if transposed(x1) then M else K, if transposed(x2) then K else N) <= 65535
        on: [before 9.1, 950]
        else: 'the innermost axis in memory of `x1` and of `x2` can be at most 65535, got {x1} and {x2}'
      - *limit
      - *narrow
      - *packed
      - *whole
      - *static
      - *half
      - *brain
      - {that: not bias or rank(bias) == 1 or len(batch) == 1, else: a `bias` for each batch needs an output of rank 3}
  - name: aclnnQuantMatmulWeightNz
    extends: aclnnQuantMatmulV5
    header: aclnnop/aclnn_quant_matmul_weight_nz.h
    source: ops-nn/matmul/quant_batch_matmul_v3
    since: 8.1.RC1
    tiled: {x2: always}
    require:
      - {that: K != 1 and N != 1, on: [950], else: 'a weight in NZ must not have a single row or column, got {x2}'}
samples:
  sizes:
    - {batch1: [], batch2: [], M: 5, K: 48, N: 24, output_dtype: bf16}
    - {batch1: [], batch2: [], M: 1, K: 1, N: 1, output_dtype: f16}
    - {batch1: [], batch2: [], M: 13, K: 333, N: 77, output_dtype: f32}
    - {batch1: [3], batch2: [], M: 7, K: 65, N: 33, output_dtype: f16}
    - {batch1: [2, 1], batch2: [3], M: 2, K: 19, N: 19, output_dtype: bf16}
    - {batch1: [2], batch2: [], M: 9, K: 70, N: 35, output_dtype: i32, pertoken_scale: false}
    - {batch1: [], batch2: [], M: 17, K: 576, N: 192, output_dtype: f16}
    - {batch1: [], batch2: [], M: 1, K: 4096, N: 256, output_dtype: bf16}
    - {batch1: [], batch2: [], M: 0, K: 4096, N: 64, output_dtype: bf16}
  fill:
    x1: integers(-128, 127)
    x2: integers(-128, 127)
    scale: if is_float(S) then uniform(0.001, 0.01) else packed_scales(0.001, 0.01)
    pertoken_scale: uniform(0.01, 0.1)
    bias: if B == i32 then integers(-20000, 20000) else normal(0, 4)
  refused:
    - {set: {output_dtype: i8}, says: the static form is supported with}
    - {set: {output_dtype: none}, give: [pertoken_scale], says: f16 or bf16}
    - {set: {batch1: [2], batch2: [3]}, give: [pertoken_scale], says: do not broadcast}
    - {set: {S: bf16, output_dtype: f16}, says: needs a bf16 output}
    - {set: {S: i64}, give: [pertoken_scale], says: needs the static form and a float output}
    - {set: {x1_dtype: int4}, give: [pertoken_scale], says: not supported}
