format: 2
name: npu_fused_infer_attention_score
doc: |
  Attention for inference, over sequences that are packed along one axis of tokens: the layout `TND`.

  Each row is `softmax(scale * query @ key.T) @ value` over the keys that it sees, rounded once. Query
  heads share the key heads in consecutive runs. With `block_table` the keys are in a paged cache, where
  key `j` of sequence `b` is at `j % block_size` in block `block_table[b, j / block_size]`.

  In `sparse_mode` 0 a query sees all keys of its sequence. Otherwise the last query lines up with
  the last key: in mode 3 a query sees the keys up to its own place, and in mode 4 those from
  `pre_tokens` before it to `next_tokens` after it. A row that sees none is 0, and its `softmax_lse` is
  infinite. Rows after the last sequence are zero on the CPU, and an NPU does not write them.
types:
  T: [f16, bf16, f32]
  Mask: [i8, bool, u8]
args:
  query: T[tokens, num_heads, D]
  key:
    is: T[blocks, *block{2..3}] if block_table | [kv_tokens, kv_heads, D]
    doc: 'A block is `[block_size, kv_heads * D]` or `[kv_heads, block_size, D]`.'
    strided: true
  value: {is: 'T[blocks, *block] if block_table | [kv_tokens, kv_heads, Dv]', strided: true}
keywords:
  pse_shift: tensor?
  atten_mask:
    is: Mask[*unit{0..2}, side, side]?
    doc: For modes 3 and 4. It is set above the diagonal and nowhere else, whatever the lengths.
  actual_seq_lengths: {is: 'size[]?', doc: 'Must be given: where the queries of each sequence end.'}
  actual_seq_lengths_kv:
    is: size[]?
    doc: 'Must be given: the number of keys of each sequence with `block_table`, and where they end without.'
  dequant_scale1: tensor?
  quant_scale1: tensor?
  dequant_scale2: tensor?
  quant_scale2: tensor?
  quant_offset2: tensor?
  antiquant_scale: tensor?
  antiquant_offset: tensor?
  key_antiquant_scale: tensor?
  key_antiquant_offset: tensor?
  value_antiquant_scale: tensor?
  value_antiquant_offset: tensor?
  block_table: {is: 'i32[batch, width]?', doc: Entries beyond the length of a sequence may be anything.}
  query_padding_size: tensor?
  kv_padding_size: tensor?
  key_shared_prefix: tensor?
  value_shared_prefix: tensor?
  actual_shared_prefix_len: size[]?
  query_rope: tensor?
  key_rope: tensor?
  key_rope_antiquant_scale: tensor?
  num_heads: int = 1
  scale: float = 1.0
  pre_tokens: int = 2147483647
  next_tokens: int = 2147483647
  input_layout: {is: str = "BSH", doc: Must be `TND`.}
  num_key_value_heads: {is: int = 0, doc: '`kv_heads`. 0 stands for `num_heads`.'}
  sparse_mode: {is: int = 0, doc: '0, 3 or 4.'}
  inner_precise: int = 0
  block_size: int = 0
  antiquant_mode: int = 0
  key_antiquant_mode: int = 0
  value_antiquant_mode: int = 0
  softmax_lse_flag: bool = false
lacks: [pse_shift, dequant_scale1, quant_scale1, dequant_scale2, quant_scale2, quant_offset2, antiquant_scale,
        antiquant_offset, key_antiquant_scale, key_antiquant_offset, value_antiquant_scale, value_antiquant_offset,
        query_padding_size, kv_padding_size, key_shared_prefix, value_shared_prefix, actual_shared_prefix_len,
        query_rope, key_rope, key_rope_antiquant_scale, inner_precise, antiquant_mode, key_antiquant_mode,
        value_antiquant_mode]
let:
  kv_heads: if num_key_value_heads == 0 then num_heads else num_key_value_heads
  batch: len(actual_seq_lengths)
  out_width: if block_table then D else Dv
require:
  - {that: input_layout == "TND", lacks: true, else: 'only the `input_layout` TND is supported, got {input_layout}'}
  - {that: 'sparse_mode in [0, 3, 4]', lacks: true, else: 'only the `sparse_mode` 0, 3 or 4 is supported, got {sparse_mode}'}
  - {that: sparse_mode != 0 or not atten_mask, lacks: true, else: '`sparse_mode` 0 is supported only without `atten_mask`'}
  - {that: sparse_mode == 0 or atten_mask, else: '`sparse_mode` {sparse_mode} needs `atten_mask`'}
  - that: sparse_mode != 4 or pre_tokens >= -next_tokens
    else: '`pre_tokens` and `next_tokens` must not add up to less than 0, got {pre_tokens} and {next_tokens}'
  - that: num_heads > 0 and kv_heads > 0 and num_heads % kv_heads == 0
    else: '`num_heads` must be a positive multiple of `num_key_value_heads`, got {num_heads} and {num_key_value_heads}'
  - that: batch > 0 and len(actual_seq_lengths_kv) == batch
    else: >-
      `actual_seq_lengths` and `actual_seq_lengths_kv` must have an entry for each of one or more sequences,
      got {batch} and {len(actual_seq_lengths_kv)}
  - {that: D > 0, else: the last dimension of `query` must not be empty}
  - that: sorted(actual_seq_lengths) and actual_seq_lengths[0] >= 0 and max(actual_seq_lengths) <= tokens
    else: '`actual_seq_lengths` must rise from 0 or more to at most the number of queries, {tokens}'
  - that: block_table or sorted(actual_seq_lengths_kv) and min(actual_seq_lengths_kv) >= 0 and max(actual_seq_lengths_kv) <= kv_tokens
    else: 'without `block_table`, `actual_seq_lengths_kv` must rise from 0 or more to at most the number of keys, {kv_tokens}'
  - {that: not block_table or block_size > 0, else: '`block_table` needs a `block_size` above 0, got {block_size}'}
  - that: not block_table or block == [block_size, kv_heads * D] or block == [kv_heads, block_size, D]
    else: 'a block of `key` must have shape {[block_size, kv_heads * D]} or {[kv_heads, block_size, D]}, got {key}'
  - that: not block_table or min(actual_seq_lengths_kv) >= 0 and max(actual_seq_lengths_kv) <= width * block_size
    else: 'each of `actual_seq_lengths_kv` must be from 0 to what a row of `block_table` holds, {width * block_size}'
  - that: not block_table or within(block_table, blocks, actual_seq_lengths_kv, block_size)
    else: '`block_table` names a block that is not among the {blocks} of the cache'
  - {that: prod(unit) == 1, else: '`atten_mask` must be one square matrix, got {atten_mask}'}
  - {that: not atten_mask or upper_triangular(atten_mask), else: '`atten_mask` must be set above its diagonal, and nowhere else'}
outputs:
  attention_out: {is: 'T[tokens, num_heads, out_width]', written: 'actual_seq_lengths[-1]'}
  softmax_lse:
    is: f32[tokens, num_heads, 1]
    doc: The logarithm of the denominator of each softmax.
    when: softmax_lse_flag
    else: [0]
    written: actual_seq_lengths[-1]
reference: crate::reference::fused_infer_attention_score
aclnn:
  - name: aclnnFusedInferAttentionScoreV3
    header: aclnnop/aclnn_fused_infer_attention_score_v3.h
    source: ops-transformer/attention/fused_infer_attention_score
    since: 8.1.RC1
    library: transformer
    chips: [A2, A3]
    inherit: true
    types: {Half: [f16, bf16]}
    params:
      query: Half[tokens, num_heads, D]
      key: tensor[] = [key]
      value: tensor[] = [value]
      pse_shift: tensor?
      atten_mask: tensor?
      actual_seq_lengths: int[]?
      actual_seq_lengths_kv: int[]?
      dequant_scale1: tensor?
      quant_scale1: tensor?
      dequant_scale2: tensor?
      quant_scale2: tensor?
      quant_offset2: tensor?
      antiquant_scale: tensor?
      antiquant_offset: tensor?
      block_table: tensor?
      query_padding_size: tensor?
      kv_padding_size: tensor?
      key_antiquant_scale: tensor?
      key_antiquant_offset: tensor?
      value_antiquant_scale: tensor?
      value_antiquant_offset: tensor?
      key_shared_prefix: tensor?
      value_shared_prefix: tensor?
      actual_shared_prefix_len: int[]?
      query_rope: tensor?
      key_rope: tensor?
      key_rope_antiquant_scale: tensor?
      num_heads: int64
      scale: double
      pre_tokens: int64
      next_tokens: int64
      input_layout: str
      num_key_value_heads: int64
      sparse_mode: int64
      inner_precise: int64
      block_size: int64
      antiquant_mode: int64
      softmax_lse_flag: bool
      key_antiquant_mode: int64
      value_antiquant_mode: int64
      attention_out: tensor
      softmax_lse: tensor?
    workarounds:
      # The check of a paged call divides by this number as it is given.
      - {on: [A2, A3], when: num_key_value_heads == 0, pass: {num_key_value_heads: num_heads}}
    let:
      # One of the two kernels takes these, and has fewer limits.
      fast: D == out_width and D <= 256 and (not block_table or block_size % 16 == 0 and block_size <= 512)
      exact: &exact actual_seq_lengths[-1] == tokens and (block_table or actual_seq_lengths_kv[-1] == kv_tokens)
    require:
      - &lse {that: softmax_lse or not softmax_lse_flag, status: 161001, else: '`softmax_lse` is required'}
      - &mask {that: not atten_mask or side == 2048, status: 561002, else: '`atten_mask` must be 2048 by 2048, got {atten_mask}'}
      - &batch {that: batch <= 65536, status: 561002, else: 'there can be at most 65536 sequences, got {batch}'}
      - &table {that: not block_table or width > 0, status: 561002, else: '`block_table` must not be empty'}
      - &row
        that: len(block) != 2 or kv_heads * D <= 65535
        status: 561002
        else: 'the last dimension of a cache can be at most 65535, got {kv_heads * D}'
      # 8.3 is the first release on which a caller is known to page.
      - {that: not block_table, on: [before 8.3], status: 561002, else: the layout TND takes no `block_table`}
      - that: 'T == bf16 and (D == 192 or D == out_width) and out_width in [128, 192] and exact'
        on: [before 8.3]
        status: 561002
        else: the layout TND needs bf16, heads of 128 or 192, and lengths that end at the last token
      - that: batch <= 4096 and num_heads / kv_heads <= 64
        on: [before 8.3]
        status: 561002
        else: there can be at most 4096 sequences, and 64 query heads for a key head
      - that: 'fast or D == out_width and D in [64, 128, 192] or D == 192 and out_width == 128'
        status: 561002
        else: 'with these blocks or sizes, heads must be of 64, 128 or 192, or of 192 with values of 128, got {D} and {out_width}'
      - that: fast or not block_table or block_size % 16 == 0 and block_size <= 1024
        status: 561002
        else: '`block_size` must be a multiple of 16 up to 1024, got {block_size}'
      - {that: fast or exact, status: 561002, else: 'with these blocks or sizes, the lengths must end at the last token'}
      # That kernel lines the first query up with the first key instead.
      - that: >-
          not fast or sparse_mode != 3 or all(
            if block_table then actual_seq_lengths_kv[i] == 0 or actual_seq_lengths_kv[i] >= span(actual_seq_lengths, i)
            else span(actual_seq_lengths_kv, i) == 0 or span(actual_seq_lengths_kv, i) >= span(actual_seq_lengths, i)
          for i in batch)
        unreliable: true
        else: 'in `sparse_mode` 3, a sequence that has keys must have as many as it has queries, or more'
  - name: aclnnFusedInferAttentionScoreV5
    header: aclnnop/aclnn_fused_infer_attention_score_v5.h
    source: ops-transformer/attention/fused_infer_attention_score
    # Unverified: the torch_npu for 9.0 is the first to call it.
    since: 9.0.0
    library: transformer
    chips: [950]
    inherit: true
    types: {Half: [f16, bf16]}
    params:
      query: Half[tokens, num_heads, D]
      key: tensor[] = [key]
      value: tensor[] = [value]
      pse_shift: tensor?
      atten_mask: tensor?
      actual_seq_lengths: int[]?
      actual_seq_lengths_kv: int[]?
      dequant_scale1: tensor?
      quant_scale1: tensor?
      dequant_scale2: tensor?
      quant_scale2: tensor?
      quant_offset2: tensor?
      antiquant_scale: tensor?
      antiquant_offset: tensor?
      block_table: tensor?
      query_padding_size: tensor?
      kv_padding_size: tensor?
      key_antiquant_scale: tensor?
      key_antiquant_offset: tensor?
      value_antiquant_scale: tensor?
      value_antiquant_offset: tensor?
      key_shared_prefix: tensor?
      value_shared_prefix: tensor?
      actual_shared_prefix_len: int[]?
      query_rope: tensor?
      key_rope: tensor?
      key_rope_antiquant_scale: tensor?
      dequant_scale_query: tensor? = none
      learnable_sink: tensor? = none
      q_start_idx: int[]? = none
      kv_start_idx: int[]? = none
      num_heads: int64
      scale: double
      pre_tokens: int64
      next_tokens: int64
      input_layout: str
      num_key_value_heads: int64
      sparse_mode: int64
      inner_precise: int64
      block_size: int64
      antiquant_mode: int64
      softmax_lse_flag: bool
      key_antiquant_mode: int64
      value_antiquant_mode: int64
      query_quant_mode: int64 = 0
      pse_type: int64 = 0
      attention_out: tensor
      softmax_lse: tensor?
    let:
      exact: *exact
    require:
      - *lse
      - *mask
      - *batch
      - *table
      - *row
      - {that: exact, status: 561002, else: the lengths must end at the last token}
      - {that: 'contiguous(key[0]) and contiguous(value[0])', status: 561002, else: '`key` and `value` must be contiguous'}
      - {that: D <= 512, status: 561002, else: 'a head can be of at most 512, got {D}'}
      - that: D == out_width or sparse_mode != 4 and (max(D, out_width) <= 128 or D == 192 and out_width == 128)
        status: 561002
        else: 'heads of two sizes need `sparse_mode` 0 or 3, and must be up to 128, or 192 with 128, got {D} and {out_width}'
      - that: >-
          not block_table or block_size <= 1024 and block_size % (
            if D in [64, 128] or tokens <= batch and block_size <= 512 then 16 else 128
          ) == 0
        status: 561002
        else: '`block_size` must be a multiple of 128 up to 1024, or of 16 for heads of 64 or 128 and in decoding, got {block_size}'
samples:
  modes:
    decode:
      set: {input_layout: TND, block_table: true, atten_mask: false}
      sizes:
        - {tokens: 3, num_heads: 4, num_key_value_heads: 2, D: 64, blocks: 10, block: [16, 128], block_size: 16, width: 3,
           actual_seq_lengths: [1, 2, 3], actual_seq_lengths_kv: [37, 0, 16]}
        - {tokens: 5, num_heads: 3, D: 10, blocks: 7, block: [3, 16, 10], block_size: 16, width: 2,
           actual_seq_lengths: [1, 1, 3], actual_seq_lengths_kv: [17, 5, 32]}
        - {tokens: 4, num_heads: 32, num_key_value_heads: 8, D: 128, blocks: 12, block: [128, 1024], block_size: 128, width: 3,
           actual_seq_lengths: [1, 2, 3, 4], actual_seq_lengths_kv: [300, 1, 128, 129]}
        - {tokens: 0, num_heads: 2, D: 64, blocks: 1, block: [16, 128], block_size: 16, width: 1,
           actual_seq_lengths: [0], actual_seq_lengths_kv: [0]}
    causal:
      set: {input_layout: TND, sparse_mode: 3, block_table: true, atten_mask: true, unit: []}
      sizes:
        - {tokens: 9, num_heads: 2, num_key_value_heads: 1, D: 6, blocks: 9, block: [3, 6], block_size: 3, width: 3, side: 4,
           actual_seq_lengths: [4, 5, 9], actual_seq_lengths_kv: [7, 9, 2]}
        - {tokens: 23, num_heads: 4, num_key_value_heads: 2, D: 64, blocks: 9, block: [16, 128], block_size: 16, width: 3,
           side: 2048, actual_seq_lengths: [17, 18, 23], actual_seq_lengths_kv: [17, 40, 33]}
    window:
      set: {input_layout: TND, sparse_mode: 4, block_table: true, atten_mask: true, unit: [1, 1]}
      sizes:
        - {tokens: 7, num_heads: 2, D: 5, blocks: 6, block: [2, 4, 5], block_size: 4, width: 3, side: 4, pre_tokens: 3,
           next_tokens: -1, actual_seq_lengths: [5, 7], actual_seq_lengths_kv: [5, 11]}
        - {tokens: 12, num_heads: 2, D: 128, blocks: 6, block: [2, 16, 128], block_size: 16, width: 3, side: 2048,
           pre_tokens: 9, next_tokens: 0, actual_seq_lengths: [11, 12], actual_seq_lengths_kv: [20, 45]}
    unpaged:
      set: {input_layout: TND, block_table: false, atten_mask: false}
      sizes:
        - {tokens: 5, kv_tokens: 9, num_heads: 2, num_key_value_heads: 1, D: 192, Dv: 128,
           actual_seq_lengths: [2, 5], actual_seq_lengths_kv: [6, 9]}
        - {tokens: 6, kv_tokens: 8, num_heads: 3, D: 7, Dv: 7, sparse_mode: 3, atten_mask: true, unit: [1], side: 4,
           actual_seq_lengths: [3, 6], actual_seq_lengths_kv: [3, 8]}
        - {tokens: 21, kv_tokens: 21, num_heads: 4, num_key_value_heads: 2, D: 128, Dv: 128, sparse_mode: 3, atten_mask: true,
           unit: [], side: 2048, actual_seq_lengths: [4, 21], actual_seq_lengths_kv: [4, 21]}
  vary:
    scale: [0.125, 1]
    softmax_lse_flag: [false, true]
  fill:
    atten_mask: upper_triangular()
    block_table: distinct(blocks)
  refused:
    - {set: {input_layout: BSND}, says: only the `input_layout` TND}
    - {set: {sparse_mode: 2}, says: 'only the `sparse_mode` 0, 3 or 4'}
    - {set: {sparse_mode: 3}, says: needs `atten_mask`}
    - {set: {inner_precise: 1}, says: not supported}
    - {set: {num_key_value_heads: 3}, says: positive multiple}
    - {set: {actual_seq_lengths: [2, 1, 3]}, says: must rise}
    - {set: {actual_seq_lengths_kv: [1, 2]}, says: an entry for each}
    - {set: {actual_seq_lengths_kv: [49, 0, 16]}, says: what a row of `block_table` holds}
    - {set: {block_size: 32}, says: a block of `key`}
    - {mode: causal, set: {sparse_mode: 0}, says: only without `atten_mask`}
    - {mode: window, set: {pre_tokens: 0}, says: add up to less than 0}
    - {mode: unpaged, set: {actual_seq_lengths_kv: [6, 10]}, says: the number of keys}
