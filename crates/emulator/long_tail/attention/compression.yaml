format: 2
doc: The compression of native sparse attention, a weighted sum over each window of a sequence's tokens, and its gradients.
# Unverified: the release that first has these.
emulate:
  aclnnNsaCompress:
    source: ops-transformer/attention/nsa_compress
    since: '8.5'
    chips: [A2, A3]
    params:
      x: T[M, N, D]
      weight: T[size, N]
      ends: int[]
      layout: str
      size: int64
      stride: int64
      are_lengths: int64
      out: out T[windows, N, D]
    types: &types {T: [f16, bf16]}
    require: &rules
      - {that: layout == "TND" and are_lengths == 0, lacks: true, else: 'only TND, with the ends of the sequences, is emulated'}
      - {that: stride > 0 and size > 0, else: '`size` and `stride` must be above 0'}
      - {that: sorted(ends) and min(ends) >= 0 and max(ends) <= M, else: '`ends` must rise from 0 or more to at most {M}'}
    reference: compress(x, weight, ends, stride)

  aclnnNsaCompressGrad:
    source: ops-transformer/attention/nsa_compress_grad
    since: '8.5'
    chips: [A2, A3]
    params:
      grad: T[windows, N, D]
      x: T[M, N, D]
      weight: T[size, N]
      ends: int[]
      size: int64
      stride: int64
      are_lengths: int64
      layout: str
      grad_x: out T[M, N, D]
      grad_weight: out T[size, N]
    types: *types
    require: *rules
    reference: 'vjp(lambda *inputs: compress(*inputs, ends, stride), grad, x, weight)'
