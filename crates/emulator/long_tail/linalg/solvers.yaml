format: 2
doc: Inverses, determinants and triangular systems.
emulate:
  aclnnInverse:
    source: ops-nn/index/matrix_inverse/op_host/op_api/aclnn_inverse.cpp
    params: {self: 'T[*sizes]', out: 'out R[*sizes]'}
    types: {T: [f32, f16, f64, complex], R: [floats, complex]}
    require:
      - {that: 'can_cast(T, R)', else: 'a result of {T} cannot become {R}'}
      - that: numel(self) == 0 or rank(self) >= 2 and sizes[-1] == sizes[-2]
        else: '`self` must hold square matrices, got {self}'
    idle: numel(self) == 0
    dry_run: false
    reference: torch.linalg.inv(self)

  aclnnSlogdet:
    source: ops-math/math/slogdet/op_host/op_api/aclnn_slogdet.cpp
    params: {self: 'T[*batch, N, N]', sign: 'out S[*batch]', out: 'out R[*batch]'}
    types: {T: &wide [f32, f64, complex], S: *wide, R: *wide}
    require:
      - {that: 'can_cast(T, S)', else: 'a sign of {T} cannot become {S}'}
      - &holds_it {that: 'can_cast(T, R)', else: 'a result of {T} cannot become {R}'}
    reference: torch.linalg.slogdet(self)

  aclnnLogdet:
    source: ops-math/math/logdet/op_host/op_api/aclnn_logdet.cpp
    params: {self: 'T[*batch, N, N]', out: 'out R[*batch]'}
    types: {T: *wide, R: *wide}
    require: [*holds_it]
    reference: self.logdet()

  aclnnTriangularSolve:
    source: ops-math/math/triangular_solve/op_host/op_api/aclnn_triangular_solve.cpp
    params:
      self: T[*left, N, K]
      a: T[*right, N, N]
      upper: bool
      transpose: bool
      unit_diagonal: bool
      solution: out T[*broadcast(left, right), N, K]
      a_copy: out T[*broadcast(left, right), N, N]?
    types: {T: [f32, f64, complex]}
    require:
      - {that: not unit_diagonal or T == f32, else: 'a unit diagonal needs f32, got {T}'}
    dry_run: false
    reference: >-
      torch.linalg.solve_triangular(a.mT if transpose else a, self, upper=upper != transpose, unitriangular=unit_diagonal),
      a.expand(*solution.shape[:-1], -1)
