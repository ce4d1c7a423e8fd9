format: 2
name: addmm_
rust: addmm_in_place
doc: '`beta * self + alpha * (mat1 @ mat2)`, stored in `self`. Where `beta` is 0, even a NaN in `self` has no effect.'
types:
  T: &numbers [floats, integers]
  U: *numbers
  V: *numbers
args:
  self: mut V[M, N]
  mat1: T[M, K]
  mat2: U[K, N]
keywords:
  beta: scalar = 1
  alpha: scalar = 1
  cube_math_type: {is: int = 0, doc: As for `matmul`.}
let:
  common: promote(T, U)
require:
  - {that: is_float(V) == is_float(common), else: '`self` is {V}, and cannot be added to a product of {common}'}
  - that: is_float(common) or not (is_float(dtype(alpha)) or is_float(dtype(beta)))
    else: '`alpha` and `beta` must be whole for a product of {common}'
  - {that: cube_math_type >= -1 and cube_math_type <= 4, else: '`cube_math_type` must be from -1 to 4, got {cube_math_type}'}
outputs:
  self: {tolerance: {floor: tensor}}
reference: crate::reference::aten::product::addmm_in_place
cpu: {function: crate::cpu::aten::product::addmm_in_place, transposed: [mat1, mat2]}
aclnn:
  - name: aclnnInplaceAddmm
    header: aclnnop/aclnn_addmm.h
    source: ops-nn/matmul/mat_mul_v3/op_host/op_api/aclnn_addmm.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, mat1: tensor, mat2: tensor, beta: scalar, alpha: scalar, cube_math_type: int8}
    types: {self|mat1|mat2: [floats, not f64]}
    strided: [self]
    require:
      - {that: cube_math_type != -1, on: [950, before 9.0], else: '`cube_math_type` must not be -1'}
samples:
  sizes: [{M: 5, K: 19, N: 7}, {M: 3, K: 0, N: 2}]
  vary: {beta: [1, 0, -0.5], alpha: [1, 2], cube_math_type: [0, 2]}
