format: 2
name: matmul
doc: >-
  The product of matrices or vectors, whose batch axes are broadcast. It also serves for `mm` and `bmm`. As in CANN,
  the factors may have different dtypes.
types:
  T: &numbers [floats, integers, float8s]
  U: *numbers
args:
  self: T[*left{1..8}]
  other: U[*right{1..8}]
keywords:
  out_dtype: {is: dtype?, doc: 'That of the result, which is rounded once. By default the factors'' common one.'}
  cube_math_type:
    is: int = 0
    doc: >-
      CANN's `cubeMathType`. With 2, factors are rounded to f16, unless both are bf16. With 1 or 3 a chip rounds f32
      factors to HF32, which the host does not. The others, -1, 0 and 4, keep the factors as they are.
let:
  depth: right[max(len(right) - 2, 0)]
  batch: broadcast(left[:-2], right[:-2])
  rows: left[-2:-1]
  columns: if len(right) > 1 then right[-1:] else []
  common: promote(T, U)
  result: out_dtype ?? common
require:
  - {that: 'left[-1] == depth', else: 'the shapes {left} and {right} cannot be multiplied'}
  - {that: 'is_float(result) == is_float(common) and can_cast(common, result) and not is_complex(result)', else: 'a product of {common} cannot be {result}'}
  - {that: cube_math_type >= -1 and cube_math_type <= 4, else: '`cube_math_type` must be from -1 to 4, got {cube_math_type}'}
outputs:
  out: {is: 'result[*batch, *rows, *columns]', tolerance: {floor: tensor}}
reference: crate::reference::aten::product::matmul
cpu: {function: crate::cpu::aten::product::matmul, transposed: [self, other]}
aclnn:
  - name: aclnnMm
    header: aclnnop/aclnn_mm.h
    source: ops-nn/matmul/mat_mul_v3/op_host/op_api/aclnn_mm.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    when: len(left) == 2 and len(right) == 2
    params: &params {self: tensor, mat2: tensor = other, out: tensor, cube_math_type: int8}
    types: &limits {self|mat2|out: [floats, not f64]}
    strided: [out]
    tiled: {mat2: optional}
    require:
      - &matrices {that: len(left) == 2 and len(right) == 2, else: 'the factors must have 2 axes, got {left} and {right}'}
      - &mode {that: cube_math_type != -1, on: [950, before 9.0], else: '`cube_math_type` must not be -1'}
      # CANN would convert any other where it lies, though the size of a tile depends on the dtype.
      - &unconverted
        that: not tiled(mat2) or len(right) == 2 and U != f32 and (T == U or T == f32 and U == f16 and cube_math_type == 2)
        lacks: true
        else: a factor in NZ is supported as one matrix of f16 or bf16, in the dtype of the product
  - name: aclnnBatchMatMul
    header: aclnnop/aclnn_batch_matmul.h
    source: ops-nn/matmul/batch_mat_mul_v3/op_host/op_api/aclnn_batch_matmul.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    when: len(left) == 3 and len(right) == 3
    params: *params
    types: *limits
    strided: [out]
    require:
      - &batches {that: len(left) == 3 and len(right) == 3, else: 'the factors must have 3 axes, got {left} and {right}'}
      - *mode
  - name: aclnnMatmul
    header: aclnnop/aclnn_matmul.h
    source: ops-nn/matmul/mat_mul_v3/op_host/op_api/aclnn_matmul.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    params: *params
    types: *limits
    reshapes: {out: any}
    strided: [out]
    tiled: {mat2: optional}
    require:
      - {that: len(left) <= 6 and len(right) <= 6, else: 'the factors must have at most 6 axes, got {left} and {right}'}
      - *mode
      - *unconverted
  - name: aclnnMatmulWeightNz
    header: aclnnop/aclnn_matmul.h
    source: ops-nn/matmul/mat_mul_v3/op_host/op_api/aclnn_matmul.cpp
    library: nn
    since: 8.5.0
    chips: [A2, A3, 950]
    inherit: true
    when: len(left) == 2 and len(right) == 2
    params: *params
    types:
      self|mat2: {all: [f16, bf16], A2 since 9.0: [f32], A3 since 9.0: [f32]}
      out: [floats, not f64]
    strided: [out]
    tiled: {mat2: always}
    require:
      - *matrices
      - *mode
      - {that: 'right[0] != 1 and right[1] != 1', else: 'a factor in NZ must not have a single row or column, got {right}'}
      - {that: T == U or T == f32 or U == f32, else: 'f16 and bf16 cannot be mixed'}
      - {that: T == U, lacks: true, else: 'a factor in NZ is supported beside one of its own dtype, got {T} and {U}'}
  - name: aclnnBatchMatMulWeightNz
    header: aclnnop/aclnn_batch_matmul.h
    source: ops-nn/matmul/batch_mat_mul_v3/op_host/op_api/aclnn_batch_matmul.cpp
    library: nn
    since: 8.5.0
    chips: [A2, A3, 950]
    inherit: true
    when: len(left) == 3 and len(right) == 3
    params: *params
    types: {self|mat2: [f16, bf16], out: [floats, not f64]}
    strided: [out]
    tiled: {mat2: always}
    require:
      - *batches
      - *mode
      - {that: 'T == U and dtype(out) in [T, f32]', else: 'the factors must have one dtype, and `out` that or f32'}
samples:
  sizes:
    - {left: [5, 19], right: [19, 7]}
    - {left: [2, 3, 8], right: [2, 8, 5]}
    - {left: [2, 1, 3, 8], right: [3, 8, 5]}
    - {left: [8], right: [2, 8, 5]}
    - {left: [2, 3, 8], right: [8]}
    - {left: [8], right: [8]}
    - {left: [3, 0], right: [0, 4]}
  vary: {out_dtype: [none, f32], cube_math_type: [0, 2]}
  refused: [{set: {right: [18, 7]}, says: cannot be multiplied}, {set: {cube_math_type: 5}, says: from -1 to 4}]
