format: 2
doc: Scales down the slices whose norm is above a limit.
emulate:
  aclnnRenorm:
    source: ops-nn/norm/renorm/op_api/aclnn_renorm.cpp
    params: {self: 'T[*sizes{2..8}]', p: scalar, dim: int64, limit: scalar, out: 'out T[*sizes]'}
    types: {T: [f32, f16, bf16]}
    require:
      - {that: number(p) >= 0 and number(limit) >= 0, else: '`p` and `limit` must not be negative, got {p} and {limit}'}
    reference: limited(self, p, dim, limit)
    in_place: aclnnInplaceRenorm
