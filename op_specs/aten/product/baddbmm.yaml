format: 2
name: baddbmm
doc: '`beta * self + alpha * (batch1 @ batch2)`. Where `beta` is 0, even a NaN in `self` has no effect.'
types:
  T: &numbers [floats, integers]
  U: *numbers
  V: *numbers
args:
  self: V[*addend]
  batch1: T[B, M, K]
  batch2: U[P, K, N]
keywords:
  beta: scalar = 1
  alpha: scalar = 1
  out_dtype: {is: dtype?, doc: 'That of the result, which is rounded once. By default the factors'' common one.'}
  cube_math_type: {is: int = 0, doc: As for `matmul`.}
let:
  common: promote(T, U)
  result: out_dtype ?? common
require:
  - {that: 'broadcasts(addend, [B, M, N])', else: '`self` must broadcast to {[B, M, N]}, got {self}'}
  - {that: P == B or P == 1, else: '`batch2` must have {B} matrices or one, got {P}'}
  - {that: is_float(V) == is_float(common), else: '`self` is {V}, and cannot be added to a product of {common}'}
  - that: is_float(common) or not (is_float(dtype(alpha)) or is_float(dtype(beta)))
    else: '`alpha` and `beta` must be whole for a product of {common}'
  - {that: 'is_float(result) == is_float(common) and can_cast(common, result) and not is_complex(result)', else: 'a product of {common} cannot be {result}'}
  - {that: cube_math_type >= -1 and cube_math_type <= 4, else: '`cube_math_type` must be from -1 to 4, got {cube_math_type}'}
outputs:
  out: {is: 'result[B, M, N]', may_alias: [self], tolerance: {floor: tensor}}
reference: crate::reference::aten::product::baddbmm
cpu: {function: crate::cpu::aten::product::baddbmm, transposed: [batch1, batch2]}
aclnn:
  - name: aclnnBaddbmm
    header: aclnnop/aclnn_baddbmm.h
    source: ops-nn/matmul/batch_mat_mul_v3/op_host/op_api/aclnn_baddbmm.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, batch1: tensor, batch2: tensor, beta: scalar, alpha: scalar, out: tensor, cube_math_type: int8}
    types: {self|batch1|batch2|out: [floats, not f64]}
    strided: [out]
    require:
      - {that: cube_math_type != -1, on: [950, before 9.0], else: '`cube_math_type` must not be -1'}
      - that: cube_math_type != 4 or addend == [B, M, N]
        on: [A2 since 9.0 before 9.2, A3 since 9.0 before 9.2]
        else: '`self` cannot be broadcast where `cube_math_type` is 4'
      - {that: (numel(self) == 0) == (B * M * N == 0), else: '`self` must be empty if the product is, got {self}'}
samples:
  sizes:
    - {addend: [7], B: 2, P: 2, M: 5, K: 19, N: 7}
    - {addend: [3, 4, 3], B: 3, P: 1, M: 4, K: 8, N: 3}
    - {addend: [2, 3, 1], B: 2, P: 2, M: 3, K: 0, N: 2}
  vary: {beta: [1, 0, -0.5], alpha: [1, 2], out_dtype: [none, f32], cube_math_type: [0, 2]}
  refused: [{set: {addend: [2]}, says: must broadcast}]
