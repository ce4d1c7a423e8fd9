format: 2
name: npu_quant_matmul
doc: |
  An int8 matrix product, scaled for each token and each channel.

  `out = (x1 @ x2) * scale * pertoken_scale`, where the product is summed in i32 and the result is
  rounded once. An i32 `bias` is added before the scales, and a float one after them.
types:
  S: [f32, bf16]
  B: [i32, f32, O]
args:
  x1: i8[*batch1{0..4}, M, K]
  x2: {is: 'i8[*batch2{0..4}, K, N]', doc: 'The weight. It may be the transpose of a contiguous `[N, K]`.'}
  scale: S[N] | [1]
keywords:
  offset: tensor?
  pertoken_scale: {is: 'f32[M]?', doc: Must be given.}
  bias: B[N] | [*batch, 1, N]?
  output_dtype: {is: 'dtype?', doc: 'Must be given: f16, bf16 or f32.'}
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
  - {that: pertoken_scale, else: '`pertoken_scale` must be given: only the per-token form is supported'}
  - that: O in [f16, bf16, f32]
    else: 'the per-token form needs an `output_dtype` of f16 or bf16, or f32 on the CPU, got {O}'
  - {that: S == f32 or O == bf16, else: a bf16 `scale` needs a bf16 output}
  - {that: not bias or rank(bias) == 1 or len(batch) == 1, else: a `bias` for each batch needs an output of rank 3}
outputs:
  out: O[*batch, M, N]
split: [M, N]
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
      O: [f16, bf16]
      S: [f32, bf16]
      B: [i32, f32, O]
    params:
      x1: i8[*batch1{0..4}, M, K]
      x2: i8[*batch2{0..4}, K, N]
      pertoken_scale: f32[M]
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
        else: 'the innermost axis in memory of `x1` and of `x2` can be at most 65535, got {x1} and {x2}'
      - {that: S == f32 or O == bf16, else: a bf16 `scale` needs a bf16 output}
      - {that: not bias or rank(bias) == 1 or len(batch) == 1, else: a `bias` for each batch needs an output of rank 3}
  - name: aclnnQuantMatmulV4
    header: aclnnop/aclnn_quant_matmul_v4.h
    source: ops-nn/matmul/quant_batch_matmul_v3
    since: 8.1.RC1
    library: nn
    chips: [A2, A3, 950]
    refuses_empty: [A2, A3, before 9.0]
    types:
      O: [f16, bf16]
      S: [f32, bf16]
      B: [i32, f32, O]
    params:
      x1: i8[*batch1{0..4}, M, K]
      x2: i8[*batch2{0..4}, K, N]
      scale: S[N] | [1]
      offset: tensor? = none
      pertoken_scale: f32[M]
      bias: B[N] | [*batch, 1, N]?
      transpose_x1: bool = false
      transpose_x2: bool = false
      out: O[*batch, M, N]
    strided: {since 8.5: [out]}
    let:
      batch: broadcast(batch1, batch2)
    require:
      - {that: K > 0, else: the shared dimension must not be empty}
      - that: max(if transposed(x1) then M else K, if transposed(x2) then K else N) <= 65535
        on: [before 9.1, 950]
        else: 'the innermost axis in memory of `x1` and of `x2` can be at most 65535, got {x1} and {x2}'
      - {that: S == f32 or O == bf16, else: a bf16 `scale` needs a bf16 output}
      - {that: not bias or rank(bias) == 1 or len(batch) == 1, else: a `bias` for each batch needs an output of rank 3}
samples:
  sizes:
    - {batch1: [], batch2: [], M: 5, K: 48, N: 24, output_dtype: bf16}
    - {batch1: [], batch2: [], M: 1, K: 1, N: 1, output_dtype: f16}
    - {batch1: [], batch2: [], M: 13, K: 333, N: 77, output_dtype: f32}
    - {batch1: [3], batch2: [], M: 7, K: 65, N: 33, output_dtype: f16}
    - {batch1: [2, 1], batch2: [3], M: 2, K: 19, N: 19, output_dtype: bf16}
    - {batch1: [], batch2: [], M: 17, K: 576, N: 192, output_dtype: f16}
    - {batch1: [], batch2: [], M: 1, K: 4096, N: 256, output_dtype: bf16}
    - {batch1: [], batch2: [], M: 0, K: 4096, N: 64, output_dtype: bf16}
  fill:
    x1: integers(-128, 127)
    x2: integers(-128, 127)
    scale: uniform(0.001, 0.01)
    pertoken_scale: uniform(0.01, 0.1)
    bias: if B == i32 then integers(-20000, 20000) else normal(0, 4)
  refused:
    - {says: only the per-token form}
    - {set: {output_dtype: none}, give: [pertoken_scale], says: f16 or bf16}
    - {set: {batch1: [2], batch2: [3]}, give: [pertoken_scale], says: do not broadcast}
    - {set: {x1_dtype: int4}, give: [pertoken_scale], says: not supported}
