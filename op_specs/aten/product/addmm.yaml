format: 2
name: addmm
doc: '`beta * self + alpha * (mat1 @ mat2)`. Where `beta` is 0, even a NaN in `self` has no effect.'
types:
  T: &numbers [floats, integers]
  U: *numbers
  V: *numbers
args:
  self: V[*addend]
  mat1: T[M, K]
  mat2: U[K, N]
keywords:
  beta: scalar = 1
  alpha: scalar = 1
  out_dtype: {is: dtype?, doc: 'That of the result, which is rounded once. By default the factors'' common one.'}
  cube_math_type: {is: int = 0, doc: As for `matmul`.}
let:
  common: promote(T, U)
  result: out_dtype ?? common
require:
  - {that: 'broadcasts(addend, [M, N])', else: '`self` must broadcast to {[M, N]}, got {self}'}
  - {that: is_float(V) == is_float(common), else: '`self` is {V}, and cannot be added to a product of {common}'}
  - that: is_float(common) or not (is_float(dtype(alpha)) or is_float(dtype(beta)))
    else: '`alpha` and `beta` must be whole for a product of {common}'
  - {that: 'is_float(result) == is_float(common) and can_cast(common, result) and not is_complex(result)', else: 'a product of {common} cannot be {result}'}
  - {that: cube_math_type >= -1 and cube_math_type <= 4, else: '`cube_math_type` must be from -1 to 4, got {cube_math_type}'}
outputs:
  out: {is: 'result[M, N]', may_alias: [self], tolerance: {floor: tensor}}
reference: crate::reference::aten::product::addmm
cpu: {function: crate::cpu::aten::product::addmm, transposed: [mat1, mat2]}
aclnn:
  - name: aclnnAddmm
    header: aclnnop/aclnn_addmm.h
    source: ops-nn/matmul/mat_mul_v3/op_host/op_api/aclnn_addmm.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, mat1: tensor, mat2: tensor, beta: scalar, alpha: scalar, out: tensor, cube_math_type: int8}
    types: {self|mat1|mat2|out: [floats, not f64]}
    strided: [out]
    require:
      - {that: cube_math_type != -1, on: [950, before 9.0], else: '`cube_math_type` must not be -1'}
      - that: cube_math_type != 4 or addend == [M, N]
        on: [A2 since 9.0 before 9.2, A3 since 9.0 before 9.2]
        else: '`self` cannot be broadcast where `cube_math_type` is 4'
  - name: aclnnAddmmWeightNz
    extends: aclnnAddmm
    since: 8.5.0
    chips: [A2, A3, 950]
    types: {mat1|mat2: [f16, bf16]}
    tiled: {mat2: always}
    require:
      - {that: T == U, else: 'the factors must have one dtype, got {T} and {U}'}
      - {that: K != 1 and N != 1, else: 'a factor in NZ must not have a single row or column, got {mat2}'}
samples:
  sizes: [{addend: [7], M: 5, K: 19, N: 7}, {addend: [4, 3], M: 4, K: 8, N: 3}, {addend: [3, 1], M: 3, K: 0, N: 2}]
  vary: {beta: [1, 0, -0.5], alpha: [1, 2], out_dtype: [none, f32], cube_math_type: [0, 2]}
  refused: [{set: {addend: [2]}, says: must broadcast}]
