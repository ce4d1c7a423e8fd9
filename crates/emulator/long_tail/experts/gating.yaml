format: 2
doc: Chooses the experts of each token. Of equals, the first wins.
emulate:
  aclnnMoeGatingTopKSoftmaxV2:
    source: ops-transformer/moe/moe_gating_top_k_softmax_v2
    chips: [A2, A3, 950]
    params:
      x: T[*rows{1..2}, E]
      finished: (bool)[*rows]?
      k: int64
      renorm: int64
      with_softmax: bool
      weights: out T[*rows, k]
      experts: out i32[*rows, k]
      softmax: out f32[*softmax_sizes]?
    types: {T: &floats [f32, f16, bf16]}
    strided: []
    require:
      - &count {that: k >= 1 and k <= E, else: '`k` must be from 1 to {E}, got {k}'}
      - &renorm {that: 'renorm in [0, 1]', else: '`renorm` must be 0 or 1, got {renorm}'}
    reference: softmax_gating(x, finished, k, renorm, with_softmax)

  aclnnMoeGatingTopKV2:
    source: ops-transformer/moe/moe_gating_top_k
    # Unverified: only its manual and torch_npu's call were read.
    since: '9.2'
    chips: [A2, A3, 950]
    params:
      x: T[M, E]
      bias: T[E]?
      token_ids: I[M]?
      table: J[words, k]?
      k: int64
      k_group: int64
      group_count: int64
      group_mode: int64
      renorm: int64
      norm_type: int64
      with_scores: bool
      factor: double
      eps: double
      weights: out T[M, k]
      experts: out i32[M, k]
      scores: out f32[M, E]
    types: {T: *floats, I: [i32, i64], J: [i32, i64]}
    strided: []
    require:
      - *count
      - *renorm
      - {that: 'norm_type in [0, 1, 2]', else: '`norm_type` must be 0, 1 or 2, got {norm_type}'}
      - {that: token_ids and table, lacks: true, else: only the form with `token_ids` and `table` is emulated}
      - {that: not token_ids or min(token_ids) >= 0 and max(token_ids) < words, else: 'each of `token_ids` must name one of the {words} rows of `table`'}
    reference: hashed_gating(x, table[token_ids].long(), norm_type, renorm, with_scores, factor, eps)
