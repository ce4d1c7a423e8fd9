format: 2
doc: Sorts tokens by expert and brings them back, by a map with a flag for each token and expert.
# Unverified: the release that first has these.
emulate:
  aclnnMoeTokenPermuteWithRoutingMap:
    source: ops-transformer/moe/moe_token_permute_with_routing_map
    since: '8.5'
    chips: [A2, A3]
    params:
      tokens: T[M, H]
      routes: R[M, E]
      probs: P[M, E]?
      count: int64
      pads: bool
      rows: out T[N, H]
      row_probs: out P[N]?
      indices: out i32[N]
    types: &types {T: &floats [f32, f16, bf16], P: *floats, R: [bool, i8]}
    let: {unit: if pads then E else M}
    require:
      - {that: unit > 0 and N == count / unit * unit, else: '`rows` must have {count} rows, rounded down to a multiple of {unit}, got {rows}'}
    dry_run: false
    reference: permute(tokens, routes.bool(), probs, len(rows), pads)

  aclnnMoeTokenPermuteWithRoutingMapGrad:
    source: ops-transformer/moe/moe_token_permute_with_routing_map_grad
    since: '8.5'
    chips: [A2, A3]
    params:
      grad: T[N, H]
      grad_row_probs: P[N]?
      indices: i32[N]
      routes: R[M, E]?
      expert_count: int64
      token_count: int64
      pads: bool
      grad_tokens: out T[token_count, H]
      grad_probs: out P[token_count, expert_count]?
    types: *types
    require:
      - {that: pads or routes or not grad_row_probs, else: '`grad_row_probs` needs `routes`'}
    dry_run: false
    reference: permute_gradients(grad, grad_row_probs, indices.long(), routes, token_count, expert_count, pads)

  aclnnMoeTokenUnpermuteWithRoutingMap:
    source: ops-transformer/moe/moe_token_unpermute_with_routing_map
    since: '8.5'
    chips: [A2, A3]
    params:
      rows: T[N, H]
      indices: i32[N]
      routes: R[M, route_width]?
      probs: P[M, E]?
      pads: bool
      sizes: int[]
      out: out T[token_count, H]
      row_of_entry: out i32[N]
      token_of_entry: out i32[N]
      entry_probs: out P[N]?
    types: *types
    require:
      - &sizes {that: 'sizes == [token_count, H]', else: '`sizes` must be {[token_count, H]}, got {sizes}'}
      - &routes {that: not probs or M == token_count and (pads or route_width == E), else: '`probs` needs a row for each token, and `routes` of its shape'}
    dry_run: false
    reference: unpermute(rows, indices.long(), routes, probs, pads, len(out))

  aclnnMoeTokenUnpermuteWithRoutingMapGrad:
    source: ops-transformer/moe/moe_token_unpermute_with_routing_map_grad
    since: '8.5'
    chips: [A2, A3]
    params:
      grad: T[token_count, H]
      row_of_entry: i32[N]
      token_of_entry: i32[N]
      routes: R[M, route_width]?
      rows: T[N, H]?
      probs: P[M, E]?
      pads: bool
      sizes: int[]
      grad_rows: out T[N, H]
      grad_probs: out tensor?
    types: *types
    require:
      - *sizes
      - *routes
      - {that: rows or not probs, else: '`probs` needs `rows`'}
    dry_run: false
    reference: unpermute_gradients(grad, row_of_entry.long(), token_of_entry.long(), routes, rows, probs, pads)
