format: 2
doc: DeepSeek's sparse attention. An indexer selects keys for each query, and attention reads only those.
# Unverified: the prototypes are from torch_npu's calls, and the rules from its manual.
emulate:
  aclnnLightningIndexer:
    since: '8.5'
    chips: [A2, A3, 950]
    params:
      query: T[*tokens{1..2}, N, D]
      key: T[*key_tokens{1..2}, 1, D]
      weights: W[*tokens, N]
      query_lengths: i32[B]?
      key_lengths: i32[key_batch]?
      block_table: i32[table_rows, table_width]?
      layout: str
      key_layout: str
      count: int64
      mode: int64
      before: int64
      after: int64
      with_scores: bool
      indices: out i32[*tokens, 1, count]
      scores: out tensor?
    types: {T: [f16, bf16], W: [f16, bf16, f32]}
    strided: []
    require:
      - &layouts
        that: 'layout == (if len(tokens) == 1 then "TND" else "BSND") and key_layout in [layout, "PA_BSND"] and len(key_tokens) == (if key_layout == "TND" then 1 else 2)'
        else: '`query` must be in BSND or TND, and `key` likewise or in PA_BSND, got {query} in {layout} and {key} in {key_layout}'
      - &lengths {that: (layout != "TND" or query_lengths) and (key_layout == "BSND" or key_lengths), else: every layout but BSND needs its lengths}
      - &paged {that: key_layout == "PA_BSND" and block_table or key_layout != "PA_BSND" and not block_table, else: '`block_table` is for PA_BSND, which needs it'}
      - &mode {that: 'mode in [0, 3]', else: '`mode` must be 0 or 3, got {mode}'}
      - &unbounded {that: 'min(before, after) == 9223372036854775807', else: '`before` and `after` must be the greatest int64'}
    dry_run: false
    reference: wanted([True, with_scores], index(query, key, weights, count, Batch(query_lengths, key_lengths, block_table, mode)))

  aclnnSparseFlashAttention:
    since: '8.5'
    chips: [A2, A3, 950]
    params:
      query: T[*tokens{1..2}, N, D]
      key: T[*key_tokens{1..2}, 1, D]
      value: T[*key_tokens, 1, D]
      indices: i32[*tokens, 1, count]
      block_table: i32[table_rows, table_width]?
      query_lengths: i32[B]?
      key_lengths: i32[key_batch]?
      query_rope: T[*tokens, N, R]?
      key_rope: T[*key_tokens, 1, R]?
      scale: double
      block_size: int64
      layout: str
      key_layout: str
      mode: int64
      before: int64
      after: int64
      attention_mode: int64
      with_statistics: bool
      out: out T[*tokens, N, D]
      most: out tensor?
      total: out tensor?
    types: {T: [f16, bf16]}
    strided: []
    require:
      - *layouts
      - *lengths
      - *paged
      - *mode
      - *unbounded
      - {that: 'block_size in [1, 2, 4, 8, 16, 32, 64, 128]', else: '`block_size` must be a power of 2 up to 128, got {block_size}'}
      - {that: attention_mode == 2, else: '`attention_mode` must be 2, got {attention_mode}'}
      - {that: query_rope and key_rope, else: '`query_rope` and `key_rope` are required'}
    dry_run: false
    reference: >-
      attend(torch.cat([scale * query, scale * query_rope], -1), torch.cat([key, key_rope], -1), value, indices, block_size, None,
      Batch(query_lengths, key_lengths, block_table, mode), most if with_statistics else None)

  aclnnSparseFlashAttentionV2:
    extends: aclnnSparseFlashAttention
    since: '9.2'
    params: {key_rope: same, sinks: 'f32[N]?'}
    reference: >-
      attend(torch.cat([scale * query, scale * query_rope], -1), torch.cat([key, key_rope], -1), value, indices, block_size, sinks,
      Batch(query_lengths, key_lengths, block_table, mode), most if with_statistics else None)
