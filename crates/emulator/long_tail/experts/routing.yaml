format: 2
doc: The older functions that sort tokens by expert, and bring them back.
emulate:
  aclnnMoeComputeExpertTokens:
    source: ops-transformer/moe/moe_compute_expert_tokens
    chips: [A2, A3, 950]
    params: {experts: 'i32[N]', count: int64, ends: 'out i32[count]'}
    strided: []
    reference: torch.searchsorted(experts, torch.arange(count, dtype=torch.int32), right=True)

  aclnnMoeInitRouting:
    source: ops-transformer/moe/moe_init_routing
    chips: [A2, A3, 950]
    params:
      x: T[M, H]
      entries: i32[M, K]
      experts: i32[M, K]
      active: int64
      rows: out T[row_count, H]
      row_of_entry: out i32[N]
      sorted_experts: out i32[N]
    types: &floats {T: [f32, f16, bf16]}
    strided: []
    require:
      - {that: active >= 0, else: '`active` must not be negative, got {active}'}
    reference: first_routing(x, entries, experts, active)

  aclnnMoeInitRoutingV2:
    source: ops-transformer/moe/moe_init_routing_v2
    chips: [A2, A3, 950]
    params:
      x: T[M, H]
      experts: i32[M, K]
      active: int64
      capacity: int64
      expert_count: int64
      pads: int64
      count_mode: int64
      with_demand: bool
      rows: out T[*row_sizes{1..2}, H]
      row_of_entry: out i32[N]
      counts: out i32[count_size]?
      demand: out i32[demand_size]?
    types: *floats
    strided: []
    require:
      - {that: active >= 0 and capacity >= 0 and expert_count >= 0, else: '`active`, `capacity` and `expert_count` must not be negative'}
      - {that: 'pads in [0, 1] and count_mode in [0, 1, 2]', else: '`pads` must be 0 or 1, and `count_mode` from 0 to 2'}
      - {that: N == M * K, else: '`row_of_entry` must have {M * K} elements, got {row_of_entry}'}
      - that: 'row_sizes == (if pads == 1 then [expert_count, capacity] else [if active > 0 then min(active, N) else N])'
        else: '`rows` must have a row for each active entry, or for each place of each expert, got {rows}'
      - that: pads == 0 and count_mode == 0 or N == 0 or min(experts) >= 0 and max(experts) < expert_count
        else: 'each expert must be from 0 to below {expert_count}'
    dry_run: false
    reference: routing(x, experts, capacity, expert_count, pads, count_mode, with_demand, rows)

  aclnnMoeInitRoutingQuantV2:
    extends: aclnnMoeInitRoutingV2
    source: ops-transformer/moe/moe_init_routing_quant_v2
    params:
      experts: same
      smooth: f32[*smooth_sizes]?
      offset: f32[*offset_sizes]?
      with_demand: same
      is_dynamic: int64
      rows: out i8[*row_sizes{1..2}, H]
      demand: same
      scales: out f32[scale_count]?
    require:
      - {that: 'is_dynamic in [0, 1]', else: '`is_dynamic` must be 0 or 1, got {is_dynamic}'}
      - {that: is_dynamic == 1 or smooth and offset, else: static quantisation needs `smooth` and `offset`}
    reference: quantized(routing(x, experts, capacity, expert_count, pads, count_mode, with_demand, rows), experts, smooth, offset, is_dynamic)

  aclnnMoeFinalizeRouting:
    source: ops-transformer/moe/moe_finalize_routing
    chips: [A2, A3]
    params:
      rows: T[N, H]
      skip1: T[M, H]
      skip2: T[M, H]?
      bias: T[E, H]
      weights: T[M, K]
      row_of_entry: i32[N]
      experts: i32[M, K]
      out: out T[M, H]
    types: *floats
    strided: []
    reference: >-
      skip1 + (0 if skip2 is None else skip2)
      + (weights[..., None] * (F.embedding(row_of_entry.view(weights.T.shape).T, rows) + F.embedding(experts, bias))).sum(1)

  aclnnMoeReRouting:
    source: ops-transformer/moe/moe_re_routing
    # Unverified: the prototype is from torch_npu's call.
    since: '8.5'
    chips: [A2, A3, 950]
    params:
      tokens: T[M, H]
      counts: I[ranks, E]
      scales: f32[M, *scale_sizes]?
      count_mode: int64
      index_mode: int64
      rows: out T[M, H]
      row_scales: out tensor
      token_of_row: out i32[M]
      totals: out I[E]
    types: {T: [f16, bf16, i8], I: [i32, i64]}
    strided: []
    require:
      - {that: count_mode == 1 and index_mode == 0, lacks: true, else: only a `count_mode` of 1 and an `index_mode` of 0 are emulated}
      - {that: min(counts) >= 0 and sum(counts) == M, else: '`counts` must add up to the number of tokens, {M}'}
    dry_run: false
    reference: rerouting(tokens, counts, scales)
