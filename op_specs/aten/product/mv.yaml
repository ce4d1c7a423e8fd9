format: 2
name: mv
doc: The product of a matrix and a vector.
types: {T: [floats, integers]}
args:
  self: T[M, K]
  vec: T[K]
keywords:
  cube_math_type: {is: int = 0, doc: As for `matmul`.}
require:
  - {that: cube_math_type >= -1 and cube_math_type <= 4, else: '`cube_math_type` must be from -1 to 4, got {cube_math_type}'}
outputs:
  out: T[M]
reference: crate::reference::aten::product::mv
cpu: {function: crate::cpu::aten::product::mv, transposed: [self]}
aclnn:
  - name: aclnnMv
    header: aclnnop/aclnn_mv.h
    source: ops-nn/matmul/mv/op_host/op_api/aclnn_mv.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, vec: tensor, out: tensor, cube_math_type: int8}
    types: {T: {all: [f32, f16], since 9.0: [bf16]}}
    strided: [out]
    require:
      - {that: cube_math_type != -1, on: [950 since 9.0], else: '`cube_math_type` must not be -1'}
samples:
  sizes: [{M: 7, K: 37}, {M: 3, K: 0}]
  vary: {cube_math_type: [0, 2]}
