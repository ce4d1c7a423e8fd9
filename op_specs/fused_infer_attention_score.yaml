format: 2
name: npu_fused_infer_attention_score
doc: |
  Attention for inference, with grouped heads, windows and a paged cache.

  Each row is `softmax(scale * (query @ key.T + query_rope @ key_rope.T) + pse_shift) @ value` over the
  keys that it sees, rounded once. Query heads share the key heads in consecutive runs. With
  `block_table` the keys are in a paged cache, where key `j` of sequence `b` is at `j % block_size` in
  block `block_table[b, j / block_size]`.

  In `sparse_mode` 0 and 1 a query sees the keys of its sequence that `atten_mask` does not set. In
  mode 2 it sees those up to its own place. In mode 3 it does too, but the last query lines up with
  the last key. So it does in mode 4, where it sees those from `pre_tokens` before it to `next_tokens`
  after it. A row that sees none, or is past the length of its sequence, is 0, and its `softmax_lse`
  is infinite. In `TND`, rows after the last sequence are zero on the CPU, and an NPU does not write them.
types:
  T: [f16, bf16, f32]
  Mask: [i8, bool, u8]
args:
  query:
    is: >-
      T[tokens, num_heads, D] if layout == "TND" | [B, num_heads, S, D] if layout == "BNSD"
      | [B, S, D] if layout == "BSH" | [B, S, num_heads, D]
    doc: In `BSH` the last axis holds all heads.
    strided: true
  key:
    is: >-
      T[blocks, *block_heads{0..1}, block_size, key_row] if block_table
      | [kv_tokens, kv_heads, key_row] if key_layout == "TND" | [B, kv_heads, KS, key_row] if key_layout == "BNSD"
      | [B, KS, key_row] if key_layout == "BSH" | [B, KS, kv_heads, key_row]
    doc: 'A block of a paged cache is `[block_size, kv_heads * D]` or `[kv_heads, block_size, D]`.'
    strided: true
  value:
    is: >-
      T[blocks, *block_heads, block_size, Dv] if block_table
      | [kv_tokens, kv_heads, Dv] if key_layout == "TND" | [B, kv_heads, KS, Dv] if key_layout == "BNSD"
      | [B, KS, Dv] if key_layout == "BSH" | [B, KS, kv_heads, Dv]
    doc: With rope parts and heads of 512, pass `key` again, since an NPU reads that in its place.
    strided: true
keywords:
  pse_shift:
    is: T[pse_batch, num_heads, pse_rows, pse_columns]?
    doc: A bias of each score, for all sequences or for each. It may have rows and columns to spare.
  atten_mask:
    is: Mask[*mask_batch{0..2}, mask_rows, mask_columns]?
    doc: >-
      In modes 2 to 4 it is set above the diagonal and nowhere else, whatever the lengths. In modes 0 and 1
      it is `[S, KS]`, `[B, S, KS]` or `[B, 1, S, KS]`, where `B` may be 1 and the others larger. For one
      query, a matrix is `[B, KS]`.
  actual_seq_lengths:
    is: size[]?
    doc: In `TND`, where the queries of each sequence end. Otherwise their number, for each or for all.
  actual_seq_lengths_kv:
    is: size[]?
    doc: Likewise for the keys. With `block_table` it must be given, and is their number in `TND` too.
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
  block_table: {is: 'i32[batch, entries]?', doc: Entries beyond the length of a sequence may be anything.}
  query_padding_size: tensor?
  kv_padding_size: tensor?
  key_shared_prefix: tensor?
  value_shared_prefix: tensor?
  actual_shared_prefix_len: size[]?
  query_rope:
    is: >-
      T[tokens, num_heads, R] if layout == "TND" | [B, num_heads, S, R] if layout == "BNSD"
      | [B, S, R] if layout == "BSH" | [B, S, num_heads, R]?
    doc: More columns of `query`, as in multi-head latent attention.
    strided: true
  key_rope:
    is: >-
      T[blocks, *block_heads, block_size, rope_row] if block_table
      | [kv_tokens, kv_heads, rope_row] if key_layout == "TND" | [B, kv_heads, KS, rope_row] if key_layout == "BNSD"
      | [B, KS, rope_row] if key_layout == "BSH" | [B, KS, kv_heads, rope_row]?
    strided: true
  key_rope_antiquant_scale: tensor?
  num_heads: int = 1
  scale: float = 1.0
  pre_tokens: int = 2147483647
  next_tokens: int = 2147483647
  input_layout:
    is: str = "BSH"
    doc: >-
      `BSH`, `BSND`, `BNSD` or `TND`. A second word is the result's, in `BNSD_BSND`, `TND_NTD`, `BSH_NBSD`,
      `BSND_NBSD` and `BNSD_NBSD`.
  num_key_value_heads: {is: int = 0, doc: '`kv_heads`. 0 stands for `num_heads`.'}
  sparse_mode: {is: int = 0, doc: From 0 to 4.}
  inner_precise: {is: int = 0, doc: 'From 0 to 3. It changes nothing on the CPU. An NPU needs 2 or 3 if a mask hides a whole row.'}
  block_size: int = 0
  antiquant_mode: int = 0
  key_antiquant_mode: int = 0
  value_antiquant_mode: int = 0
  softmax_lse_flag: bool = false
lacks: [dequant_scale1, quant_scale1, dequant_scale2, quant_scale2, quant_offset2, antiquant_scale, antiquant_offset,
        key_antiquant_scale, key_antiquant_offset, value_antiquant_scale, value_antiquant_offset, query_padding_size,
        kv_padding_size, key_shared_prefix, value_shared_prefix, actual_shared_prefix_len, key_rope_antiquant_scale,
        antiquant_mode, key_antiquant_mode, value_antiquant_mode]
let:
  packed: input_layout in ["TND", "TND_NTD"]
  layout: >-
    if packed then "TND" else if input_layout in ["BNSD", "BNSD_BSND", "BNSD_NBSD"] then "BNSD"
    else if input_layout in ["BSH", "BSH_NBSD"] then "BSH" else "BSND"
  key_layout: if block_table then "paged" else layout
  heads_out: input_layout in ["TND_NTD", "BSH_NBSD", "BSND_NBSD", "BNSD_NBSD"]
  kv_heads: if num_key_value_heads == 0 then num_heads else num_key_value_heads
  # How many heads the last axis holds.
  folded: if layout == "BSH" then num_heads else 1
  kv_folded: if key_layout == "BSH" or block_table and len(block_heads) == 0 then kv_heads else 1
  width: D / folded
  out_width: Dv / kv_folded
  rope_width: R / folded
  key_row: width * kv_folded
  rope_row: rope_width * kv_folded
  out_row: out_width * num_heads
  query_lengths: actual_seq_lengths ?? []
  key_lengths: actual_seq_lengths_kv ?? []
  batch: if packed then len(query_lengths) else B
  query_counts: >-
    [if packed then span(query_lengths, i) else if len(query_lengths) == 0 then S
     else query_lengths[min(i, len(query_lengths) - 1)] for i in batch]
  key_counts: >-
    [if key_layout == "TND" then span(key_lengths, i) else if len(key_lengths) == 0 then KS
     else key_lengths[min(i, len(key_lengths) - 1)] for i in batch]
  # The most keys that a sequence has room for.
  capacity: if block_table then entries * block_size else if packed then kv_tokens else KS
  full_mask: atten_mask and sparse_mode < 2
  mask_by_batch: full_mask and S == 1 and len(mask_batch) == 0
require:
  - that: 'input_layout in ["BSH", "BSND", "BNSD", "TND", "BNSD_BSND"] or heads_out'
    lacks: true
    else: 'the `input_layout` {input_layout} is not supported'
  - {that: sparse_mode >= 0 and sparse_mode <= 4, lacks: true, else: 'only a `sparse_mode` from 0 to 4 is supported, got {sparse_mode}'}
  - {that: not packed or not full_mask, lacks: true, else: 'in TND, `atten_mask` is supported only in a `sparse_mode` from 2 to 4'}
  - {that: not packed or not pse_shift, else: TND takes no `pse_shift`}
  - {that: sparse_mode == 0 or atten_mask, else: '`sparse_mode` {sparse_mode} needs `atten_mask`'}
  - {that: inner_precise >= 0 and inner_precise <= 3, else: '`inner_precise` must be from 0 to 3, got {inner_precise}'}
  - that: sparse_mode != 4 or pre_tokens >= -next_tokens
    else: '`pre_tokens` and `next_tokens` must not add up to less than 0, got {pre_tokens} and {next_tokens}'
  - that: num_heads > 0 and kv_heads > 0 and num_heads % kv_heads == 0
    else: '`num_heads` must be a positive multiple of `num_key_value_heads`, got {num_heads} and {num_key_value_heads}'
  - {that: query_rope and key_rope or not query_rope and not key_rope, else: '`query_rope` and `key_rope` must be given together'}
  - {that: not block_table or block_size > 0, else: '`block_table` needs a `block_size` above 0, got {block_size}'}
  - {that: D > 0, else: the last dimension of `query` must not be empty}
  - that: D % folded == 0 and R % folded == 0
    else: 'in BSH, the last dimension of `query` and of `query_rope` must be a multiple of `num_heads`, {num_heads}'
  - {that: Dv % kv_folded == 0, else: 'the last dimension of `value` must be a multiple of its {kv_heads} heads, got {Dv}'}
  - that: 'len(block_heads) == 0 or block_heads == [kv_heads]'
    else: 'a block of `key` must have shape {[block_size, kv_heads * width]} or {[kv_heads, block_size, width]}, got {key}'
  - that: not packed or batch > 0 and len(key_lengths) == batch
    else: >-
      in TND, `actual_seq_lengths` and `actual_seq_lengths_kv` must have an entry for each of one or more sequences,
      got {batch} and {len(key_lengths)}
  - that: len(query_lengths) <= 1 or len(query_lengths) >= batch
    else: '`actual_seq_lengths` must have one entry, or an entry for each of the {batch} sequences'
  - that: len(key_lengths) <= 1 or len(key_lengths) >= batch
    else: '`actual_seq_lengths_kv` must have one entry, or an entry for each of the {batch} sequences'
  - {that: not block_table or batch == 0 or len(key_lengths) > 0, else: '`block_table` needs `actual_seq_lengths_kv`'}
  - that: not packed or min(query_counts) >= 0 and max(query_lengths) <= tokens
    else: '`actual_seq_lengths` must rise from 0 or more to at most the number of queries, {tokens}'
  - that: not packed or not heads_out or max(query_lengths) == tokens
    else: 'in TND_NTD, `actual_seq_lengths` must end at the number of queries, {tokens}'
  - that: packed or min(query_counts) >= 0 and max(query_counts) <= S
    else: 'each of `actual_seq_lengths` must be from 0 to the number of queries, {S}'
  - that: key_layout != "TND" or min(key_counts) >= 0 and max(key_lengths) <= kv_tokens
    else: 'without `block_table`, `actual_seq_lengths_kv` must rise from 0 or more to at most the number of keys, {kv_tokens}'
  - that: min(key_counts) >= 0 and max(key_counts) <= capacity
    else: 'each of `actual_seq_lengths_kv` must be from 0 to what `key` or a row of `block_table` holds, {capacity}'
  - that: not block_table or within(block_table, blocks, key_counts, block_size)
    else: '`block_table` names a block that is not among the {blocks} of the cache'
  - that: 'not pse_shift or pse_batch in [1, B] and pse_rows >= S and pse_columns >= max(key_counts)'
    else: '`pse_shift` must be for 1 or {B} sequences, and cover {S} queries and {max(key_counts)} keys, got {pse_shift}'
  - that: >-
      not full_mask or mask_columns >= max(key_counts) and (
        if mask_by_batch then mask_rows == B else mask_rows >= S and prod(mask_batch[:1]) in [1, B] and prod(mask_batch[1:]) == 1
      )
    else: '`atten_mask` must be for 1 or {B} sequences, and cover {S} queries and {max(key_counts)} keys, got {atten_mask}'
  - that: sparse_mode < 2 or prod(mask_batch) == 1 and mask_rows == mask_columns
    else: '`atten_mask` must be one square matrix, got {atten_mask}'
  - that: sparse_mode < 2 or upper_triangular(atten_mask)
    else: 'in `sparse_mode` {sparse_mode}, `atten_mask` must be set above its diagonal, and nowhere else'
outputs:
  attention_out:
    is: >-
      T[num_heads, tokens, out_width] if packed and heads_out | [tokens, num_heads, out_width] if packed
      | [num_heads, B, S, out_width] if heads_out | [B, num_heads, S, out_width] if input_layout == "BNSD"
      | [B, S, out_row] if input_layout == "BSH" | [B, S, num_heads, out_width]
    written: query_lengths[-1] if input_layout == "TND"
  softmax_lse:
    is: f32[tokens, num_heads, 1] if packed | [B, num_heads, S, 1]
    doc: The logarithm of the denominator of each softmax.
    when: softmax_lse_flag
    else: [0]
    written: query_lengths[-1] if packed
    tolerance: {floor: tensor}
split_together:
  - names: [B, batch, pse_batch, mask_batch, {mask_rows: mask_by_batch}, actual_seq_lengths, actual_seq_lengths_kv]
    parts: B
  # All devices keep a single key head.
  - names: [num_heads, kv_heads, num_key_value_heads, block_heads, out_row, {D: folded > 1}, {R: folded > 1},
            {key_row: kv_folded > 1}, {rope_row: kv_folded > 1}, {Dv: kv_folded > 1}]
    parts: if kv_heads == 1 then num_heads else kv_heads
reference: crate::reference::fused_infer_attention_score
cpu: crate::cpu::fused_infer_attention_score
aclnn:
  - name: aclnnFusedInferAttentionScoreV3
    header: aclnnop/aclnn_fused_infer_attention_score_v3.h
    source: ops-transformer/attention/fused_infer_attention_score
    since: 8.1.RC1
    library: transformer
    chips: [A2, A3]
    inherit: true
    types: {query: [f16, bf16]}
    params:
      query: tensor
      key: tensor[] = [key]
      value: tensor[] = [value]
      pse_shift: tensor?
      atten_mask: tensor?
      actual_seq_lengths: int[]?
      actual_seq_lengths_kv: int[]?
      dequant_scale1: tensor? = none
      quant_scale1: tensor? = none
      dequant_scale2: tensor? = none
      quant_scale2: tensor? = none
      quant_offset2: tensor? = none
      antiquant_scale: tensor? = none
      antiquant_offset: tensor? = none
      block_table: tensor?
      query_padding_size: tensor? = none
      kv_padding_size: tensor? = none
      key_antiquant_scale: tensor? = none
      key_antiquant_offset: tensor? = none
      value_antiquant_scale: tensor? = none
      value_antiquant_offset: tensor? = none
      key_shared_prefix: tensor? = none
      value_shared_prefix: tensor? = none
      actual_shared_prefix_len: int[]? = none
      query_rope: tensor?
      key_rope: tensor?
      key_rope_antiquant_scale: tensor? = none
      num_heads: int64
      scale: double
      pre_tokens: int64
      next_tokens: int64
      input_layout: str
      num_key_value_heads: int64
      sparse_mode: int64
      inner_precise: int64
      block_size: int64
      antiquant_mode: int64 = 0
      softmax_lse_flag: bool
      key_antiquant_mode: int64 = 0
      value_antiquant_mode: int64 = 0
      attention_out: tensor
      softmax_lse: tensor?
    workarounds:
      # The check of a paged call divides by this number as it is given.
      - {on: [A2, A3], when: num_key_value_heads == 0, pass: {num_key_value_heads: num_heads}}
    let:
      plain: &plain not query_rope and width == out_width
      latent: &latent query_rope and width == 512
      exact: &exact not packed or sum(query_counts) == tokens and (block_table or sum(key_counts) == kv_tokens)
      decoding: S == 1 and plain
      # One of the two kernels for TND takes these, and has fewer limits.
      fits_fast: >-
        input_layout == "TND" and plain and width <= 256 and sparse_mode != 2
        and (not block_table or block_size % 16 == 0 and block_size <= 512)
        and (if kv_heads == num_heads then T == f16 or inner_precise != 1 else inner_precise == 0)
      fast: fits_fast
    require:
      - &lse {that: softmax_lse or not softmax_lse_flag, status: 161001, else: '`softmax_lse` is required'}
      - &mask {that: sparse_mode < 2 or mask_rows == 2048, status: 561002, else: '`atten_mask` must be 2048 by 2048, got {atten_mask}'}
      - &spare
        that: (not full_mask or mask_columns >= capacity) and (not pse_shift or pse_columns >= capacity)
        status: 561002
        else: '`atten_mask` and `pse_shift` must have a column for each key that there is room for, got {capacity} keys'
      - &batch {that: batch <= 65536, status: 561002, else: 'there can be at most 65536 sequences, got {batch}'}
      - &table {that: not block_table or entries > 0, status: 561002, else: '`block_table` must not be empty'}
      - &row
        that: not block_table or key_row <= 65535
        status: 561002
        else: 'the last dimension of a cache can be at most 65535, got {key_row}'
      - &width {that: width <= 512, status: 561002, else: 'a head can be of at most 512, got {width}'}
      - &rope
        that: 'not query_rope or rope_width == 64 and width == out_width and width in [128, 512]'
        status: 561002
        else: 'rope parts must be of 64, with heads of 128 or 512, got {rope_width}, {width} and {out_width}'
      - &one_head
        that: 'not latent or kv_heads == 1 and sparse_mode in [0, 3, 4]'
        status: 561002
        else: rope parts with heads of 512 need one key head, and the `sparse_mode` 0, 3 or 4
      - &heads_out {that: latent or not heads_out, status: 561002, else: 'this `input_layout` needs rope parts and heads of 512, got {input_layout}'}
      - &pse {that: plain or not pse_shift, status: 561002, else: '`pse_shift` cannot go with rope parts, or with heads of two sizes'}
      - that: plain or not full_mask or len(mask_batch) > 0
        status: 561002
        else: with rope parts or heads of two sizes, `atten_mask` must have an axis for the batch
      # 8.3 is the first release on which a caller is known to page.
      - {that: not packed or latent or not block_table, on: [before 8.3], status: 561002, else: the layout TND takes no `block_table`}
      - that: 'not packed or latent or T == bf16 and out_width in [128, 192] and exact'
        on: [before 8.3]
        status: 561002
        else: the layout TND needs bf16, heads of 128 or 192, and lengths that end at the last token
      - that: not latent or block_table and max(query_counts) <= 16 and not softmax_lse_flag
        on: [before 8.3]
        status: 561002
        else: heads of 512 need `block_table`, at most 16 queries in a sequence, and no `softmax_lse`
      - that: (not packed or batch <= 4096) and (latent or num_heads / kv_heads <= 64)
        on: [before 8.3]
        status: 561002
        else: there can be at most 4096 sequences in TND, and 64 query heads for a key head
      - that: width == out_width or width == 192 and out_width == 128
        status: 561002
        else: 'heads of two sizes must be of 192 with values of 128, got {width} and {out_width}'
      - that: 'not packed or not plain or fast or width in [64, 128, 192]'
        status: 561002
        else: 'in TND with these blocks or sizes, heads must be of 64, 128 or 192, got {width}'
      - that: 'packed or (if decoding then input_layout != "BNSD_BSND" or width in [64, 128] else width % 16 == 0)'
        status: 561002
        else: 'heads must be of a multiple of 16 for several queries, and of 64 or 128 for one in BNSD_BSND, got {width}'
      - that: not block_table or block_size % 16 == 0 and block_size <= 1024
        status: 561002
        else: '`block_size` must be a multiple of 16 up to 1024, got {block_size}'
      - {that: fast or exact, status: 561002, else: 'with these blocks or sizes, the lengths must end at the last token'}
      # That kernel lines the first query up with the first key instead.
      - that: not fast or sparse_mode != 3 or all(key_counts[i] == 0 or key_counts[i] >= query_counts[i] for i in batch)
        unreliable: true
        else: 'in `sparse_mode` 3, a sequence that has keys must have as many as it has queries, or more'
      - that: not decoding or sparse_mode < 2 and all(query_counts[i] == 1 for i in batch)
        unreliable: true
        else: 'for one query outside TND, `sparse_mode` and `actual_seq_lengths` are ignored'
  # ggml calls it. It shares its checks and kernels with V3.
  - name: aclnnFusedInferAttentionScoreV2
    extends: aclnnFusedInferAttentionScoreV3
    header: aclnnop/aclnn_fused_infer_attention_score_v2.h
    when: not query_rope and not key_rope
    params: {query_rope: null, key_rope: null, key_rope_antiquant_scale: null}
  - name: aclnnFusedInferAttentionScoreV5
    header: aclnnop/aclnn_fused_infer_attention_score_v5.h
    source: ops-transformer/attention/fused_infer_attention_score
    # Unverified: the torch_npu for 9.0 is the first to call it.
    since: 9.0.0
    library: transformer
    chips: [950]
    inherit: true
    types: {query: [f16, bf16]}
    params:
      query: tensor
      key: tensor[] = [key]
      value: tensor[] = [value]
      pse_shift: tensor?
      atten_mask: tensor?
      actual_seq_lengths: int[]?
      actual_seq_lengths_kv: int[]?
      dequant_scale1: tensor? = none
      quant_scale1: tensor? = none
      dequant_scale2: tensor? = none
      quant_scale2: tensor? = none
      quant_offset2: tensor? = none
      antiquant_scale: tensor? = none
      antiquant_offset: tensor? = none
      block_table: tensor?
      query_padding_size: tensor? = none
      kv_padding_size: tensor? = none
      key_antiquant_scale: tensor? = none
      key_antiquant_offset: tensor? = none
      value_antiquant_scale: tensor? = none
      value_antiquant_offset: tensor? = none
      key_shared_prefix: tensor? = none
      value_shared_prefix: tensor? = none
      actual_shared_prefix_len: int[]? = none
      query_rope: tensor?
      key_rope: tensor?
      key_rope_antiquant_scale: tensor? = none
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
      antiquant_mode: int64 = 0
      softmax_lse_flag: bool
      key_antiquant_mode: int64 = 0
      value_antiquant_mode: int64 = 0
      query_quant_mode: int64 = 0
      pse_type: int64 = 0
      attention_out: tensor
      softmax_lse: tensor?
    let: {plain: *plain, latent: *latent, exact: *exact}
    require:
      - *lse
      - *mask
      - *spare
      - *batch
      - *table
      - *row
      - *width
      - *rope
      - *one_head
      - *heads_out
      - *pse
      - {that: exact, status: 561002, else: the lengths must end at the last token}
      - {that: not full_mask or len(mask_batch) > 0, status: 561002, else: '`atten_mask` must have an axis for the batch'}
      - that: 'contiguous(key[0]) and contiguous(value[0]) and (not key_rope or contiguous(key_rope))'
        status: 561002
        else: '`key`, `value` and `key_rope` must be contiguous'
      - that: >-
          width == out_width or not block_table and sparse_mode in [0, 2, 3]
          and (max(width, out_width) <= 128 or width == 192 and out_width == 128)
        status: 561002
        else: >-
          heads of two sizes need no `block_table` and the `sparse_mode` 0, 2 or 3, and must be up to 128,
          or 192 with 128, got {width} and {out_width}
      - that: >-
          not block_table or block_size <= 1024 and block_size % (
            if width in [64, 128] or query_rope or max(query_counts) <= 1 and block_size <= 512 then 16 else 128
          ) == 0
        status: 561002
        else: '`block_size` must be a multiple of 128 up to 1024, or of 16 for heads of 64 or 128 and in decoding, got {block_size}'
samples:
  modes:
    paged:
      set: {input_layout: TND, block_table: true, atten_mask: false, pse_shift: false, query_rope: false, key_rope: false,
            block_heads: [], block_size: 16, scale: 0.125, softmax_lse_flag: true}
      sizes:
        - {tokens: 3, num_heads: 4, num_key_value_heads: 2, D: 64, Dv: 128, blocks: 7, entries: 2,
           actual_seq_lengths: [1, 2, 3], actual_seq_lengths_kv: [29, 0, 16]}
        - {tokens: 5, num_heads: 3, D: 10, Dv: 10, blocks: 16, block_heads: [3], entries: 5, softmax_lse_flag: false,
           actual_seq_lengths: [1, 1, 3], actual_seq_lengths_kv: [17, 5, 75]}
        - {tokens: 0, num_heads: 2, D: 64, Dv: 128, blocks: 1, entries: 1, actual_seq_lengths: [0], actual_seq_lengths_kv: [0]}
        - {tokens: 19, num_heads: 2, num_key_value_heads: 1, D: 6, Dv: 6, blocks: 9, block_size: 3, entries: 3, sparse_mode: 3,
           atten_mask: true, mask_batch: [], mask_rows: 4, mask_columns: 4, scale: 1, actual_seq_lengths: [4, 5, 19],
           actual_seq_lengths_kv: [7, 9, 8]}
        - {input_layout: BSH, B: 2, S: 1, num_heads: 4, num_key_value_heads: 2, D: 64, Dv: 32, blocks: 5, entries: 2,
           actual_seq_lengths_kv: [20, 3]}
        - {input_layout: TND_NTD, tokens: 2, num_heads: 4, num_key_value_heads: 1, D: 512, Dv: 512, R: 64, blocks: 4, entries: 2,
           block_heads: [1], query_rope: true, key_rope: true, scale: 0.04, actual_seq_lengths: [1, 2], actual_seq_lengths_kv: [19, 7]}
        - {tokens: 12, num_heads: 4, num_key_value_heads: 2, D: 128, Dv: 256, blocks: 6, block_size: 128, entries: 3, sparse_mode: 4,
           atten_mask: true, mask_batch: [1, 1], mask_rows: 2048, mask_columns: 2048, pre_tokens: 140, next_tokens: 0,
           actual_seq_lengths: [11, 12], actual_seq_lengths_kv: [200, 300]}
    packed:
      set: {input_layout: TND, block_table: false, atten_mask: false, pse_shift: false, query_rope: false, key_rope: false,
            scale: 0.125, softmax_lse_flag: true}
      sizes:
        - {tokens: 5, kv_tokens: 9, num_heads: 2, num_key_value_heads: 1, D: 192, Dv: 128,
           actual_seq_lengths: [2, 5], actual_seq_lengths_kv: [6, 9]}
        - {tokens: 8, kv_tokens: 7, num_heads: 2, D: 128, Dv: 128, R: 64, query_rope: true, key_rope: true,
           actual_seq_lengths: [1, 8], actual_seq_lengths_kv: [3, 7]}
        # Several tiles of queries and of keys.
        - {tokens: 45, kv_tokens: 145, num_heads: 8, num_key_value_heads: 1, D: 3, Dv: 2, sparse_mode: 4, atten_mask: true,
           mask_batch: [1], mask_rows: 2, mask_columns: 2, pre_tokens: 70, next_tokens: -1, scale: 1,
           actual_seq_lengths: [3, 43], actual_seq_lengths_kv: [3, 143]}
        - {tokens: 21, kv_tokens: 21, num_heads: 4, num_key_value_heads: 2, D: 128, Dv: 128, sparse_mode: 3, atten_mask: true,
           mask_batch: [], mask_rows: 2048, mask_columns: 2048, actual_seq_lengths: [4, 21], actual_seq_lengths_kv: [4, 21]}
    padded:
      set: {block_table: false, atten_mask: false, pse_shift: false, query_rope: false, key_rope: false, B: 2, scale: 0.25,
            softmax_lse_flag: true}
      sizes:
        - {input_layout: BNSD, S: 5, KS: 7, num_heads: 4, num_key_value_heads: 2, D: 16, Dv: 16, atten_mask: true,
           mask_batch: [2, 1], mask_rows: 6, mask_columns: 8, inner_precise: 2, pse_shift: true, pse_batch: 1, pse_rows: 5,
           pse_columns: 9}
        - {input_layout: BSH, S: 3, KS: 6, num_heads: 2, D: 32, Dv: 32, actual_seq_lengths: [3, 1], actual_seq_lengths_kv: [5]}
        - {input_layout: BSND, S: 1, KS: 70, num_heads: 2, num_key_value_heads: 1, D: 5, Dv: 5, sparse_mode: 1, atten_mask: true,
           mask_batch: [], mask_rows: 2, mask_columns: 70}
        - {input_layout: BNSD_BSND, S: 3, KS: 5, num_heads: 2, D: 3, Dv: 4, R: 2, query_rope: true, key_rope: true, sparse_mode: 2,
           atten_mask: true, mask_batch: [], mask_rows: 2, mask_columns: 2}
        - {input_layout: BSH_NBSD, S: 3, KS: 4, num_heads: 4, num_key_value_heads: 2, D: 12, Dv: 4, R: 8, query_rope: true,
           key_rope: true}
  fill:
    atten_mask: if sparse_mode < 2 then integers(0, 1) else upper_triangular()
    block_table: distinct(blocks)
  refused:
    - {set: {input_layout: NTD}, says: '`input_layout` NTD is not supported'}
    - {set: {sparse_mode: 9}, says: only a `sparse_mode` from 0 to 4}
    - {set: {sparse_mode: 3}, says: needs `atten_mask`}
    - {set: {antiquant_mode: 1}, says: not supported}
    - {set: {num_key_value_heads: 3}, says: positive multiple}
    - {set: {actual_seq_lengths: [2, 1, 3]}, says: must rise}
    - {set: {actual_seq_lengths_kv: [1, 2]}, says: an entry for each}
    - {set: {actual_seq_lengths_kv: [33, 0, 16]}, says: a row of `block_table` holds}
    - {set: {block_heads: [1]}, says: a block of `key`}
    - {mode: packed, set: {actual_seq_lengths_kv: [6, 10]}, says: the number of keys}
    - {mode: packed, set: {R: 8}, give: [query_rope], says: given together}
    - {mode: padded, set: {actual_seq_lengths: [6]}, says: from 0 to the number of queries}
    - {mode: padded, set: {mask_columns: 6}, says: '`atten_mask` must be for'}
    - {mode: padded, set: {pse_rows: 1}, says: '`pse_shift` must be for'}
    - {mode: padded, set: {sparse_mode: 4, pre_tokens: -2, next_tokens: 1}, says: add up to less than 0}
