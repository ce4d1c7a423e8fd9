format: 2
doc: Moves the inputs of speculative decoding on to the next step.
emulate:
  aclnnAdvanceStepV2:
    source: ops-nn/optim/advance_step
    since: '8.5'
    chips: [A2, A3, 950]
    params:
      tokens: mut i64[M]
      sampled: i64[B, width]
      positions: mut i64[M]
      lengths: mut i64[M]
      slots: mut i64[M]
      block_table: i64[B, blocks]
      drafts: i64[B, draft_count]
      accepted: i64[B]
      sequence_count: int64
      query_count: int64
      block_size: int64
    require:
      - {that: sequence_count == B and query_count == B, else: '`sequence_count` and `query_count` must be {B}'}
      - {that: width == draft_count + 1 and M == B * width, else: 'each of {B} sequences must have {draft_count + 1} tokens, got {tokens} and {sampled}'}
      - {that: block_size > 0, else: '`block_size` must be above 0, got {block_size}'}
    dry_run: false
    reference: advance(sampled, positions, block_table, drafts, accepted, block_size)
