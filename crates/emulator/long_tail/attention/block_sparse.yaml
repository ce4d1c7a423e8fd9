format: 2
doc: Attention in which each block of queries sees the blocks of keys that a mask sets, and its gradients.
# Unverified: the prototypes are from torch_npu's calls, and the rules from its manual.
emulate:
  aclnnBlockSparseAttention:
    since: '9.0'
    chips: [A2, A3]
    params:
      query: T[*query_sizes{3..4}]
      key: T[*key_sizes{3..4}]
      value: T[*key_sizes]
      blocks: tensor
      mask: tensor?
      block_sizes: int[]
      query_lengths: int[]?
      key_lengths: int[]?
      block_table: tensor?
      layout: str
      key_layout: str
      key_heads: int64
      mask_type: int64
      scale: double
      precision: int64
      page_size: int64
      before: int64
      after: int64
      with_lse: int64
      out: out T[*query_sizes]
      lse: out tensor?
    types: &types {T: [f16, bf16], blocks: [i8, u8, bool]}
    strided: []
    require:
      - &layouts {that: 'layout in ["TND", "BNSD"] and key_layout == layout', else: 'the layouts must both be TND or BNSD, got {layout} and {key_layout}'}
      - &ranks {that: 'rank(query) == (if layout == "TND" then 3 else 4) and rank(key) == rank(query) and rank(blocks) == 4', else: '`query` and `key` must have the axes {layout}, and `blocks` four'}
      - &heads {that: 'key_heads > 0 and key_sizes[1] == key_heads and query_sizes[1] % key_heads == 0', else: '`key` must have {key_heads} heads, and `query` a multiple of that'}
      - &sizes {that: len(block_sizes) >= 2 and min(block_sizes) > 0, else: '`block_sizes` must have two entries above 0, got {block_sizes}'}
      - &unmasked {that: not mask and mask_type == 0, lacks: true, else: a mask within the blocks is not emulated}
      - {that: not block_table, lacks: true, else: '`block_table` is not emulated'}
    reference: wanted([True, with_lse], forward(query, key, value, Pattern(blocks, block_sizes, query_lengths, key_lengths), scale))

  aclnnBlockSparseAttentionGrad:
    since: '9.0'
    chips: [A2, A3]
    params:
      grad: T[*query_sizes{3..4}]
      query: T[*query_sizes]
      key: T[*key_sizes{3..4}]
      value: T[*key_sizes]
      out: T[*query_sizes]
      lse: f32[*lse_sizes]
      blocks: tensor
      mask: tensor?
      block_sizes: int[]
      query_lengths: int[]?
      key_lengths: int[]?
      layout: str
      key_layout: str
      key_heads: int64
      mask_type: int64
      scale: double
      before: int64
      after: int64
      grad_query: out T[*query_sizes]
      grad_key: out T[*key_sizes]
      grad_value: out T[*key_sizes]
    types: *types
    strided: []
    require: [*layouts, *ranks, *heads, *sizes, *unmasked]
    reference: backward(grad, query, key, value, out, lse, Pattern(blocks, block_sizes, query_lengths, key_lengths), scale)
