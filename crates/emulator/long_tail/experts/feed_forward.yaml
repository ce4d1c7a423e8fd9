format: 2
doc: Two products with an activation between them, for one set of weights or for each expert's rows. Also their weights' gradient.
emulate:
  aclnnFFNV2:
    source: ops-transformer/ffn/ffn
    chips: [A2, A3]
    params:
      x: X[*rows{1..7}, H]
      weight1: W[*experts{0..1}, H, N]
      weight2: W[*experts, K, H]
      counts: int[]?
      bias1: B[*experts, N]?
      bias2: B[*experts, H]?
      scale: f32[*scale_sizes]?
      offset: f32[*offset_sizes]?
      deq_scale1: Q[*deq_sizes1]?
      deq_scale2: Q[*deq_sizes2]?
      antiquant_scale1: X[*antiquant_sizes1]?
      antiquant_scale2: X[*antiquant_sizes2]?
      antiquant_offset1: X[*antiquant_sizes1]?
      antiquant_offset2: X[*antiquant_sizes2]?
      activation: str
      precision: int64
      are_ends: bool
      out: out Y[*rows, H]
    types: {X: [f16, bf16, i8], W: [f16, bf16, i8, int4], B: [f16, f32, i32], Q: [u64, i64, f32, bf16], Y: [f16, bf16]}
    strided: []
    let:
      is_gated: activation in ["geglu", "swiglu", "reglu"]
      groups: counts ?? []
    require:
      - {that: 'is_gated or activation in ["gelu", "fastgelu", "relu", "silu"]', else: 'unknown `activation` {activation}'}
      - {that: N == K * (if is_gated then 2 else 1), else: '{activation} cannot turn {N} columns into {K}'}
      - {that: not is_gated or W == f16 and len(experts) == 0, else: a gated activation needs f16 and no experts}
      - {that: 'precision in [0, 1]', else: '`precision` must be 0 or 1, got {precision}'}
      - {that: len(groups) == sum(experts) and len(groups) <= 256, else: '`counts` must have an entry for each of {sum(experts)} experts, and at most 256'}
      - that: len(groups) == 0 or min(groups) >= 0 and (if are_ends then sorted(groups) and max(groups) == prod(rows) else sum(groups) == prod(rows))
        else: '`counts` must share out the {prod(rows)} rows, got {groups}'
      - {that: X != i8 or W == i8 and scale and offset and deq_scale1 and deq_scale2, else: 'an int8 `x` needs int8 weights, `scale`, `offset` and both `deq_scale`'}
      - {that: X == i8 or not (scale or offset or deq_scale1 or deq_scale2), else: '`scale`, `offset` and `deq_scale` are for an int8 `x`'}
      - that: W == X and not (antiquant_scale1 or antiquant_scale2) or not is_float(W) and is_float(X) and antiquant_scale1 and antiquant_scale2
        else: the weights must have the dtype of `x`, or be integers with both `antiquant_scale`
      - {that: X == i8 or Y == X, else: '`out` must have dtype {X}, got {out}'}
    dry_run: false
    reference: >-
      feed_forward(x, activation, counts, are_ends, scale, offset, Layer(weight1, bias1, deq_scale1, antiquant_scale1, antiquant_offset1),
      Layer(weight2, bias2, deq_scale2, antiquant_scale2, antiquant_offset2))

  aclnnGroupedMatmulAdd:
    source: ops-transformer/gmm/grouped_matmul_add
    chips: [A2, A3, 950]
    params:
      x: T[K, M]
      weight: T[K, N]
      groups: i64[G]
      y: mut f32[*sizes]
      transposes_x: bool
      transposes_weight: bool
      axis: int64
    types: {T: [f16, bf16]}
    require:
      - {that: transposes_x and not transposes_weight and axis == 2, else: '`x` alone must be transposed, and the groups be along axis 2'}
      - {that: prod(sizes) == G * M * N, else: '`y` must hold {G} matrices of {M} by {N}, got {y}'}
    dry_run: false
    reference: y + products(x, weight, groups).view_as(y)

  aclnnGroupedMatmulAddV2:
    extends: aclnnGroupedMatmulAdd
    # Unverified: the prototype is from torch_npu's call.
    since: '9.0'
    chips: [950]
    params: {axis: same, are_counts: int64}
    require:
      - {that: 'are_counts in [0, 1]', else: '`are_counts` must be 0 or 1, got {are_counts}'}
    reference: y + products(x, weight, groups.cumsum(0) if are_counts else groups).view_as(y)
