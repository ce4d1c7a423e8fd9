format: 2
doc: Activations in which one half of a tensor gates the other.
emulate:
  aclnnGeluMul:
    source: ops-nn/activation/gelu_mul
    chips: [A2, A3, 950]
    params: {x: 'T[*rows{1..7}, D]', approximate: str?, out: 'out T[*rows, half]'}
    types: {T: [f32, f16, bf16]}
    strided: []
    require:
      - {that: D == 2 * half, else: 'the last dimension of `x` must be twice that of `out`, got {D} and {half}'}
    reference: F.gelu(x.tensor_split(2, -1)[0], approximate=approximate or "none") * x.tensor_split(2, -1)[1]

  aclnnClippedSwiglu:
    source: ops-nn/activation/clipped_swiglu
    since: '8.5'
    chips: [A2, A3, 950]
    params:
      x: T[*sizes{1..8}]
      group_sizes: i64[G]?
      dim: int64
      alpha: double
      limit: double
      bias: double
      interleaved: bool
      out: out T[*halved]
    types: {T: [f32, f16, bf16]}
    strided: []
    require:
      - {that: 'dim >= -len(sizes) and dim < len(sizes) and sizes[dim] % 2 == 0', else: 'axis {dim} of `x` must have an even size, got {x}'}
    reference: clipped_swiglu(x, group_sizes, dim, alpha, limit, bias, interleaved)
