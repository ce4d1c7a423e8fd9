format: 2
doc: Products of vectors and matrices. Where `beta` is 0, even a NaN in the addend has no effect.
emulate:
  aclnnAddbmm:
    source: ops-nn/matmul/batch_mat_mul_v3/op_host/op_api/aclnn_addbmm.cpp
    params:
      self: T[*addend]
      batch1: U[B, M, K]
      batch2: V[P, K, N]
      beta: scalar
      alpha: scalar
      out: out T[M, N]
      cube_math_type: int8
    types: {T: &cube_types [f32, f16, bf16], U: *cube_types, V: *cube_types}
    require:
      - &cube {that: cube_math_type >= -1 and cube_math_type <= 4, else: '`cube_math_type` must be from -1 to 4, got {cube_math_type}'}
      - {that: 'broadcasts(addend, [M, N])', else: '`self` must broadcast to {[M, N]}, got {self}'}
      - {that: (numel(self) == 0) == (M * N == 0), else: '`self` must be empty if the product is, got {self}'}
    reference: blend(beta, self, alpha, (batch1 @ batch2).sum(0))
    in_place: aclnnInplaceAddbmm

  aclnnAddmv:
    source: ops-nn/matmul/addmv/op_host/op_api/aclnn_addmv.cpp
    params:
      self: T[*addend]
      matrix: U[M, K]
      vector: V[K]
      alpha: scalar
      beta: scalar
      out: out R[M]
      cube_math_type: int8
    types: {T: &any {all: [floats, not bf16, integers, bool], since 9.0: [bf16]}, U: *any, V: *any, R: *any}
    formats: plain
    let: {common: 'promote(T, promote(U, V))'}
    require:
      - *cube
      - {that: 'broadcasts(addend, [M])', else: '`self` must broadcast to {[M]}, got {self}'}
      - {that: 'can_cast(common, R)', else: 'a result of {common} cannot become {R}'}
      - that: (number(alpha) == 1 or can_cast(dtype(alpha), R)) and (number(beta) == 1 or can_cast(dtype(beta), R))
        else: '`alpha` and `beta` must be whole for a result of {R}, got {alpha} and {beta}'
    reference: blend(beta, self, alpha, (matrix * vector).sum(1))

  aclnnAddr:
    source: ops-math/math/addr/op_api/aclnn_addr.cpp
    params: {self: tensor, left: tensor, right: tensor, beta: 'scalar?', alpha: 'scalar?', out: out tensor}
    types: {self|left|right|out: [floats, integers, bool]}
    require:
      - that: rank(left) == 1 and rank(right) == 1 and broadcasts(shape(self), [numel(left), numel(right)])
        else: '{self} must broadcast to the outer product of two vectors, got {left} and {right}'
    idle: numel(left) == 0 or numel(right) == 0
    reference: >-
      torch.addr(self, left, right, beta=1 if beta is None else beta, alpha=1 if alpha is None else alpha)
    in_place: aclnnInplaceAddr

  aclnnGer:
    source: ops-math/math/ger/op_api/aclnn_ger.cpp
    params: {left: tensor, right: tensor, out: out tensor}
    types: {left|right: {all: [floats, not bf16, integers, bool, complex], 950 since 9.0: [bf16]}}
    let: {common: 'promote(dtype(left), dtype(right))'}
    require:
      - {that: 'can_cast(common, dtype(out))', else: 'a result of {common} cannot become {dtype(out)}'}
    reference: left.outer(right)

  aclnnGemm:
    source: ops-nn/matmul/gemm/op_host/op_api/aclnn_gemm.cpp
    params:
      a: tensor
      b: tensor
      c: tensor
      alpha: float
      beta: float
      transpose_a: int64
      transpose_b: int64
      out: out tensor
      cube_math_type: int8
    types: {a|b|c|out: [f32, f16, bf16]}
    formats: nd
    require: [*cube]
    reference: blend(beta, c, alpha, torch.mm(a.t() if transpose_a else a, b.t() if transpose_b else b))

  aclnnEinsum:
    source: ops-nn/matmul/batch_mat_mul_v3/op_host/op_api/aclnn_einsum.cpp
    params: {tensors: 'T[*sizes[i]] for i in n', equation: str, out: 'out T[*result]'}
    types: {T: [f32, f16, i16, i32, i64, wide_unsigned]}
    formats: nd
    reference: einsum(equation, tensors)

  aclnnLinalgCross:
    source: ops-math/math/cross/op_api/aclnn_linalg_cross.cpp
    params: {self: 'T[*left]', other: 'T[*right]', dim: int64, out: 'out T[*broadcast(left, right)]'}
    types: {T: [floats, integers, complex]}
    require:
      - {that: 'rank(self) > 0 and distinct_axes([dim], rank(self))', else: '`self` has no axis {dim}'}
    idle: numel(out) == 0
    reference: torch.linalg.cross(*torch.broadcast_tensors(self, other), dim=dim)

  aclnnFusedMatmul:
    source: ops-nn/matmul/fused_mat_mul/op_host/op_api/aclnn_fused_matmul.cpp
    since: '8.5'
    chips: [950]
    params:
      x1: T[*batch, M, K]
      x2: T[*batch, K, N]
      bias: tensor?
      x3: T[*third]?
      epilogue: str
      cube_math_type: int8
      out: out result[*batch, M, N]
    types: {T: [f32, f16, bf16]}
    formats: plain
    let:
      result: if epilogue == "16cast32" then f32 else T
      is_gelu: epilogue in ["gelu_erf", "gelu_tanh"]
    require:
      - *cube
      - {that: 'is_gelu or epilogue in ["", "16cast32", "add", "mul", "relu"]', else: 'unknown epilogue {epilogue}'}
      - {that: 'x3 or not (epilogue in ["add", "mul"])', status: 161001, else: '{epilogue} needs `x3`'}
      - {that: not is_gelu or not bias and rank(x1) == 2, else: a GELU takes no bias and no batch}
      - {that: 'not bias or dtype(bias) in [T, f32]', else: '`bias` must be {T} or f32, got {bias}'}
      - that: T != f32 or cube_math_type == 3 and not is_gelu and epilogue != "16cast32"
        else: f32 needs a `cube_math_type` of 3, and takes no GELU or cast
    reference: fused(x1 @ x2 if bias is None else x1 @ x2 + bias, x3, epilogue)
