format: 2
doc: The distances between rows, and their gradient.
emulate:
  aclnnCdist:
    source: ops-math/math/cdist/op_api/aclnn_cdist.cpp
    since: '9.0'
    params: {x1: 'T[*batch1, P, D]', x2: 'T[*batch2, R, D]', p: float, compute_mode: int64, out: 'out T[*batch, P, R]'}
    types: {T: [f32, f16, bf16]}
    require:
      - &not_negative {that: p >= 0, else: '`p` must not be negative, got {p}'}
      - {that: p != 2 or compute_mode == 2, else: '`compute_mode` must be 2 where `p` is, got {compute_mode}'}
    reference: torch.cdist(x1, x2, p, "donot_use_mm_for_euclid_dist")

  aclnnCdistBackward:
    source: ops-math/math/cdist_grad/op_api/aclnn_cdist_backward.cpp
    since: '9.0'
    params:
      grad: T[*batch, P, R]
      x1: T[*batch1, P, D]
      x2: T[*batch2, R, D]
      distances: T[*batch, P, R]
      p: float
      out: out T[*batch1, P, D]
    types: {T: [f32, f16, bf16]}
    require:
      - {that: rank(x1) == rank(grad) and rank(x2) == rank(grad), else: the tensors must have one rank}
      - {that: p >= 0 or p == -1, else: '`p` must not be negative, but for -1 as infinity, got {p}'}
    reference: >-
      vjp(lambda x: torch.cdist(x, x2, math.inf if p < 0 else p, "donot_use_mm_for_euclid_dist"), grad, x1)

  aclnnPdist:
    source: ops-math/math/pdist/op_api/aclnn_pdist.cpp
    params: {self: 'T[N, D]', p: float, out: 'out T[N * (N - 1) / 2]'}
    types: {T: [f32, f16]}
    require: [*not_negative]
    dry_run: false
    reference: F.pdist(self, p)
