format: 2
doc: Factorisations of matrices. Where signs are free, they are LAPACK's.
emulate:
  aclnnLinalgCholesky:
    source: ops-math/math/cholesky/op_api/aclnn_linalg_cholesky.cpp
    since: '8.5'
    params: {self: 'T[*batch, N, N]', upper: bool, out: 'out T[*batch, N, N]'}
    types: {T: [floats, complex]}
    formats: same
    require:
      # Where CANN lacks the function, torch_npu computes these on the CPU. Such programs keep working.
      - {that: 'T in [f32, f16, bf16] and N <= 8192', unreliable: true, else: 'the chip takes only f32, f16 and bf16, up to order 8192'}
    dry_run: false
    reference: torch.linalg.cholesky(self, upper=upper)

  aclnnQr:
    source: ops-math/math/qr/op_api/aclnn_qr.cpp
    params: {self: tensor, is_reduced: bool, q: out tensor, r: out tensor}
    types: {self|q|r: [f32, f16, f64, complex]}
    reference: torch.linalg.qr(self, "reduced" if is_reduced else "complete")

  aclnnLinalgQr:
    extends: aclnnQr
    source: ops-math/math/qr/op_api/aclnn_linalg_qr.cpp
    params: {self: same, is_reduced: , mode: int64}
    reference: 'torch.linalg.qr(self, {1: "complete", 2: "r"}.get(mode, "reduced"))'

  aclnnSvd:
    source: ops-math/math/svd/op_host/op_api/aclnn_svd.cpp
    since: '8.5'
    params:
      self: T[*batch, M, N]
      full_matrices: bool
      with_vectors: bool
      values: out T[*batch, min(M, N)]
      u: out T[*left]
      v: out T[*right]
    types: {T: [f32, f64, complex]}
    reference: >-
      ((found := torch.linalg.svd(self, full_matrices)).S, found.U, found.Vh.mH) if with_vectors
      else (torch.linalg.svdvals(self), None, None)
