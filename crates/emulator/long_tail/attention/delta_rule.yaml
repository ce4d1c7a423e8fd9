format: 2
doc: Linear attention by the gated delta rule.
# Unverified: the prototypes are from torch_npu's calls, and the rules from its manual.
emulate:
  aclnnRecurrentGatedDeltaRule:
    since: '8.5'
    chips: [A2, A3, 950]
    params:
      query: bf16[M, key_heads, K]
      key: bf16[M, key_heads, K]
      value: bf16[M, N, V]
      beta: bf16[M, N]
      states: mut S[slot_count, N, V, K]
      lengths: i32[B]
      slots: i32[M]
      decay: f32[M, N]?
      key_decay: f32[M, N, K]?
      accepted: i32[B]?
      scale: float
      out: out bf16[M, N, V]
    types: &types {S: [bf16, f32]}
    strided: []
    require:
      - &heads {that: key_heads > 0 and N % key_heads == 0, else: 'the heads of `value` must be a multiple of those of `key`, got {N} and {key_heads}'}
      - &lengths {that: min(lengths) >= 0 and sum(lengths) == M, else: '`lengths` must add up to the number of tokens, {M}'}
      - {that: min(slots) >= 0 and max(slots) < slot_count, else: 'each of `slots` must name one of the {slot_count} states'}
    dry_run: false
    reference: recurrent(Tokens(scale * query, key, value, beta, decay, key_decay), states, lengths, slots, accepted)

  aclnnChunkGatedDeltaRule:
    since: '9.0'
    chips: [A2, A3, 950]
    params:
      query: bf16[M, key_heads, K]
      key: bf16[M, key_heads, K]
      value: bf16[M, N, V]
      beta: bf16[M, N]
      states: S[B, N, V, K]
      lengths: i32[B]
      scale: float
      decay: f32[M, N]?
      out: out bf16[M, N, V]
      last_states: out S[B, N, V, K]
    types: *types
    strided: []
    require: [*heads, *lengths]
    dry_run: false
    reference: whole(Tokens(scale * query, key, value, beta, decay, None), states, lengths)
