format: 2
name: npu_fusion_attention
doc: |
  Attention for training, with grouped heads and windows.

  Each row is `dropout(softmax(scale * (query @ key.T + pse))) @ value` over the keys that it sees, rounded
  once. Query heads share the key heads in consecutive runs.

  Without `atten_mask` a query sees all keys of its sequence, whatever the `sparse_mode`. In modes 0 and 1
  it sees those that the mask does not set. In mode 2 it sees those up to its own place. In mode 3 it does
  too, but the last query lines up with the last key. So it does in mode 4, where it sees those from
  `pre_tockens` before it to `next_tockens` after it. A row that sees none is 0, with the least finite
  `softmax_max` and the greatest `softmax_sum`. In `TND`, rows after the last sequence are zero on the CPU.
types:
  T: [f16, bf16, f32]
  Mask: [bool, u8]
args:
  query:
    is: >-
      T[tokens, head_num, D] if packed | [B, head_num, S, D] if input_layout == "BNSD"
      | [B, S, D] if input_layout == "BSH" | [S, B, D] if input_layout == "SBH" | [B, S, head_num, D]
    doc: In `BSH` and `SBH` the last axis holds all heads.
    strided: true
  key:
    is: >-
      T[kv_tokens, N, Dk] if packed | [B, N, KS, Dk] if input_layout == "BNSD"
      | [B, KS, Dk] if input_layout == "BSH" | [KS, B, Dk] if input_layout == "SBH" | [B, KS, N, Dk]
    strided: true
  value:
    is: >-
      T[kv_tokens, N, Dv] if packed | [B, N, KS, Dv] if input_layout == "BNSD"
      | [B, KS, Dv] if input_layout == "BSH" | [KS, B, Dv] if input_layout == "SBH" | [B, KS, N, Dv]
    strided: true
  head_num: int
  input_layout: {is: str, doc: '`BSH`, `SBH`, `BSND`, `BNSD` or `TND`.'}
  pse:
    is: T[pse_batch, head_num, pse_rows, KS]? = none
    doc: A bias of each product, for all sequences or for each, and for all queries or for each. It has no gradient.
  padding_mask: tensor? = none
  atten_mask:
    is: Mask[*mask_heads{0..2}, mask_rows, mask_columns]? = none
    doc: >-
      In modes 2 to 4 it is set above the diagonal and nowhere else, whatever the lengths. In modes 0 and 1 it is
      `[S, KS]`, `[1, 1, S, KS]`, `[B, 1, S, KS]` or `[B, head_num, S, KS]`, and in `TND` a matrix for the longest sequences.
  scale: float = 1.0
  keep_prob: {is: float = 1.0, doc: 'The probability that dropout keeps a weight. Below 1 it needs `dropout_mask`, or `seed` and `offset`.'}
  pre_tockens: int = 2147483647
  next_tockens: int = 2147483647
  inner_precise: {is: int = 0, doc: 'It changes nothing on the CPU. An NPU needs 2 if a mask hides a whole row.'}
  prefix: int[]? = none
  actual_seq_qlen: {is: 'int[]? = none', doc: 'For `TND`: where the queries of each sequence end. Zeros may follow the last.'}
  actual_seq_kvlen: {is: 'int[]? = none', doc: Likewise for the keys.}
  sparse_mode: {is: int = 0, doc: From 0 to 4.}
  gen_mask_parallel: {is: bool = true, doc: 'It changes nothing, since no mask is drawn ahead.'}
  sync: {is: bool = false, doc: Likewise.}
  softmax_layout:
    is: str = ""
    doc: >-
      In the layout `TND`, the statistics lie as one `[head_num, S, 8]` after another, whatever their shape says.
      With `TND` here they lie as it says.
  sink: tensor? = none
  dropout_mask:
    is: u8[mask_bytes]? = none
    doc: >-
      A bit for each of `[head_num, S, KS]` of one sequence after another, from the lowest bit of each byte.
      A weight is kept if it is 1.
  seed:
    is: int = 0
    doc: >-
      Without `dropout_mask`, what is kept depends on it and `offset` alone, so change one of them in each call.
      A 950 draws other weights than the host and the emulator, and an A2 or an A3 draws none.
  offset: int = 0
lacks: [padding_mask, prefix, sink]
let:
  packed: input_layout == "TND"
  merged: input_layout in ["BSH", "SBH"]
  width: if merged then D / head_num else D
  kv_heads: if merged then Dk / width else N
  out_width: if merged then Dv / kv_heads else Dv
  out_row: out_width * head_num
  query_ends: actual_seq_qlen ?? []
  key_ends: actual_seq_kvlen ?? []
  sequences: len(query_ends)
  query_counts: '[max(span(query_ends, i), 0) for i in sequences]'
  key_counts: '[max(span(key_ends, i), 0) for i in sequences]'
  scores: head_num * (if packed then sum(query_counts[i] * key_counts[i] for i in sequences) else B * S * KS)
  template: atten_mask and sparse_mode >= 2
  mask_size: if packed then [max(query_counts), max(key_counts)] else [S, KS]
require:
  - that: 'input_layout in ["BSH", "SBH", "BSND", "BNSD", "TND"]'
    else: '`input_layout` must be BSH, SBH, BSND, BNSD or TND, got {input_layout}'
  - {that: sparse_mode >= 0 and sparse_mode <= 4, lacks: true, else: 'only a `sparse_mode` from 0 to 4 is supported, got {sparse_mode}'}
  - {that: not packed or not pse, lacks: true, else: '`pse` is not supported in TND'}
  - {that: keep_prob > 0 and keep_prob <= 1, else: '`keep_prob` must be above 0 and at most 1, got {keep_prob}'}
  # torch_npu would take them from its generator. Their defaults would drop the same weights in every step.
  - that: keep_prob == 1 or dropout_mask or seed != 0 or offset != 0
    own_calls_only: true
    lacks: true
    else: 'a `keep_prob` below 1 needs `dropout_mask`, or a `seed` or `offset` that is not 0, since no generator is read'
  - that: softmax_layout == "" or softmax_layout == "TND" and packed
    else: '`softmax_layout` must be empty, or TND in that layout, got {softmax_layout}'
  - that: not template or sparse_mode != 4 or pre_tockens >= -next_tockens
    else: '`pre_tockens` and `next_tockens` must not add up to less than 0, got {pre_tockens} and {next_tockens}'
  - {that: head_num > 0, else: '`head_num` must be above 0, got {head_num}'}
  - that: D > 0 and (not merged or D % head_num == 0)
    else: 'the last dimension of `query` must not be empty, and must hold whole heads, got {D}'
  - that: if merged then Dk > 0 and Dk % width == 0 else Dk == width
    else: 'the heads of `key` must be of {width}, as those of `query` are, got {key}'
  - that: kv_heads > 0 and head_num % kv_heads == 0
    else: '`head_num` must be a multiple of the heads of `key`, got {head_num} and {kv_heads}'
  - {that: not merged or Dv % kv_heads == 0, else: 'the last dimension of `value` must be a multiple of its {kv_heads} heads, got {Dv}'}
  - that: len(key_ends) == sequences and (if packed then sequences > 0 else sequences == 0)
    else: '`actual_seq_qlen` and `actual_seq_kvlen` are for TND, where both must have an entry for each of one or more sequences'
  - that: >-
      min(query_ends) >= 0 and max(query_ends) <= tokens and sum(query_counts) == max(query_ends)
      and all(span(query_ends, i) >= 0 or query_ends[i] == 0 for i in sequences)
    else: '`actual_seq_qlen` must rise from 0 or more to at most the number of queries, {tokens}'
  - that: >-
      min(key_ends) >= 0 and max(key_ends) <= kv_tokens and sum(key_counts) == max(key_ends)
      and all(span(key_ends, i) >= 0 or key_ends[i] == 0 for i in sequences)
    else: '`actual_seq_kvlen` must rise from 0 or more to at most the number of keys, {kv_tokens}'
  - {that: not pse or pse_rows != 1024 or S <= 1024, lacks: true, else: '`pse` in its compressed form is not supported'}
  - that: 'not pse or pse_batch in [1, B] and pse_rows in [1, S]'
    else: '`pse` must be for 1 or {B} sequences, and for 1 or {S} queries, got {pse}'
  - that: >-
      not atten_mask or template or [mask_rows, mask_columns] == mask_size
      and (len(mask_heads) == 0 or mask_heads == [1, 1] or not packed and (mask_heads == [B, 1] or mask_heads == [B, head_num]))
    else: '`atten_mask` must be {mask_size}, for all sequences, for each, or for each and every head, got {atten_mask}'
  - that: not dropout_mask or 8 * mask_bytes >= scores
    else: '`dropout_mask` must have a bit for each of the {scores} scores, got {mask_bytes} bytes'
  - that: not template or len(mask_heads) == 0 and mask_rows == mask_columns
    else: '`atten_mask` must be one square matrix, got {atten_mask}'
  - that: not template or upper_triangular(atten_mask)
    else: 'in `sparse_mode` {sparse_mode}, `atten_mask` must be set above its diagonal, and nowhere else'
outputs:
  attention_out:
    is: >-
      T[tokens, head_num, out_width] if packed | [B, head_num, S, out_width] if input_layout == "BNSD"
      | [B, S, out_row] if input_layout == "BSH" | [S, B, out_row] if input_layout == "SBH" | [B, S, head_num, out_width]
    written: &queries max(query_ends) if packed
  softmax_max:
    is: f32[tokens, head_num, 8] if packed | [B, head_num, S, 8]
    doc: The greatest score of each row, eight times.
    written: *queries
    tolerance: {floor: tensor}
  softmax_sum:
    is: f32[tokens, head_num, 8] if packed | [B, head_num, S, 8]
    doc: The sum of `exp(score - softmax_max)` over each row, eight times.
    written: *queries
  softmax_out: {is: 'T[0]', doc: A placeholder.}
  used_seed: int = seed
  used_offset: int = offset
  numels: {is: int = scores, doc: The number of scores.}
# The weights that dropout keeps, and a mask for each head, are in no order that can be cut.
split_together:
  - names: [B, pse_batch, mask_heads]
    parts: B
    when: keep_prob == 1 and not dropout_mask and prod(mask_heads[1:]) == 1
  - names: [head_num, N, out_row, {D: merged}, {Dk: merged}, {Dv: merged}]
    parts: kv_heads
    when: keep_prob == 1 and not dropout_mask and prod(mask_heads[1:]) == 1 and (not packed or softmax_layout == "TND")
reference: crate::reference::fusion_attention
cpu: crate::cpu::fusion_attention
backward:
  op: npu_fusion_attention_grad
  args: {dy: grad(attention_out), softmax_in: softmax_out, attention_in: attention_out, scale_value: scale, numels: default}
  gives: {query: dq, key: dk, value: dv}
aclnn:
  - name: aclnnFlashAttentionScore
    header: aclnnop/aclnn_flash_attention_score.h
    source: ops-transformer/attention/flash_attention_score
    since: 8.1.RC1
    library: transformer
    chips: [A2, A3]
    when: not packed and softmax_layout == ""
    inherit: true
    omits: [actual_seq_qlen, actual_seq_kvlen, gen_mask_parallel, sync, seed, offset]
    params:
      query: tensor
      key: tensor
      value: tensor
      real_shift: tensor? = pse
      drop_mask: tensor? = dropout_mask
      padding_mask: tensor?
      atten_mask: tensor?
      prefix: {is: 'int[]? = []', any: true}
      scale: double
      keep_prob: double
      pre_tockens: int64
      next_tockens: int64
      head_num: int64
      input_layout: str
      inner_precise: int64
      sparse_mode: int64
      softmax_max: tensor
      softmax_sum: tensor
      softmax_out: tensor?
      attention_out: tensor
    strided: [softmax_max, softmax_sum, attention_out]
    require:
      - {that: keep_prob == 1 or dropout_mask, on: [A2, A3], else: 'a `keep_prob` below 1 needs `dropout_mask`'}
      - {that: width <= 768, else: 'a head can be of at most 768, got {width}'}
      - {that: out_width <= width, else: 'a head of `value` can be no larger than one of `key`, got {out_width} and {width}'}
      - {that: sequences <= 20000, else: 'there can be at most 20000 sequences, got {sequences}'}
      - that: not template or shape(atten_mask) == [2048, 2048]
        status: 561103
        else: '`atten_mask` must be 2048 by 2048, got {atten_mask}'
      - that: not template or sparse_mode != 3 or all(key_counts[i] >= query_counts[i] for i in sequences)
        unreliable: true
        else: 'in TND and `sparse_mode` 3, a sequence must have as many keys as queries, or more'
  - name: aclnnFlashAttentionVarLenScore
    extends: aclnnFlashAttentionScore
    when: packed and softmax_layout == ""
    omits: [gen_mask_parallel, sync, seed, offset]
    params:
      prefix: same
      actual_seq_qlen: int[]? = actual_seq_qlen ?? []
      actual_seq_kvlen: int[]? = actual_seq_kvlen ?? []
  - name: aclnnFlashAttentionVarLenScoreV4
    extends: aclnnFlashAttentionVarLenScore
    # Unverified: the torch_npu for 8.3 is the first to call it.
    since: 8.3.RC1
    when: packed
    params:
      sparse_mode: same
      softmax_layout: {is: str, map: {'': '', TND: same_as_input}}
  - name: aclnnFlashAttentionScoreV4
    extends: aclnnFlashAttentionVarLenScoreV4
    # Unverified: the torch_npu for 9.0 is the first to call it.
    since: 9.0.0
    chips: [950]
    when:
    omits: [gen_mask_parallel, sync]
    params:
      atten_mask: same
      query_rope: tensor? = none
      key_rope: tensor? = none
      d_scale_q: tensor? = none
      d_scale_k: tensor? = none
      d_scale_v: tensor? = none
      sink: tensor?
      actual_seq_kvlen: same
      q_start_idx: {is: 'int[]? = []', any: true}
      kv_start_idx: {is: 'int[]? = []', any: true}
      sparse_mode: same
      out_dtype: int64 = 0
      pse_type: int64 = 1
      softmax_layout: same
      seed: int64
      offset: int64
samples:
  modes:
    padded:
      set: {B: 2, pse: false, atten_mask: false, dropout_mask: false, scale: 0.25}
      sizes:
        - {input_layout: BNSD, S: 5, KS: 7, head_num: 4, N: 2, D: 16, Dk: 16, Dv: 16, atten_mask: true, mask_heads: [2, 1],
           mask_rows: 5, mask_columns: 7, inner_precise: 2}
        - {input_layout: SBH, S: 3, KS: 6, head_num: 4, D: 20, Dk: 10, Dv: 6, sparse_mode: 3, dropout_mask: true, mask_bytes: 18,
           keep_prob: 0.5, pse: true, pse_batch: 1, pse_rows: 3}
        - {input_layout: BSH, S: 4, KS: 6, head_num: 2, D: 6, Dk: 6, Dv: 8, sparse_mode: 2, atten_mask: true, mask_heads: [],
           mask_rows: 2, mask_columns: 2, pse: true, pse_batch: 2, pse_rows: 1}
        - {input_layout: SBH, S: 0, KS: 0, head_num: 2, D: 8, Dk: 8, Dv: 8}
        - {input_layout: BSND, B: 1, S: 70, KS: 100, head_num: 2, N: 1, D: 64, Dk: 64, Dv: 64, sparse_mode: 3, atten_mask: true,
           mask_heads: [], mask_rows: 2048, mask_columns: 2048, scale: 0.125}
    packed:
      set: {input_layout: TND, pse: false, atten_mask: false, dropout_mask: false, scale: 0.25}
      sizes:
        - {tokens: 6, kv_tokens: 9, head_num: 2, N: 2, D: 16, Dk: 16, Dv: 16, softmax_layout: TND,
           actual_seq_qlen: [2, 2, 6, 0], actual_seq_kvlen: [3, 5, 9, 0]}
        # Several tiles of queries and of keys.
        - {tokens: 44, kv_tokens: 84, head_num: 8, N: 1, D: 3, Dk: 3, Dv: 2, sparse_mode: 3, atten_mask: true, mask_heads: [],
           mask_rows: 2, mask_columns: 2, dropout_mask: true, mask_bytes: 3206, keep_prob: 0.75,
           actual_seq_qlen: [2, 42], actual_seq_kvlen: [3, 83]}
        - {tokens: 20, kv_tokens: 24, head_num: 2, N: 2, D: 32, Dk: 32, Dv: 32, sparse_mode: 4, atten_mask: true, mask_heads: [],
           mask_rows: 2048, mask_columns: 2048, pre_tockens: 5, next_tockens: 1, actual_seq_qlen: [7, 20], actual_seq_kvlen: [11, 24]}
  fill:
    atten_mask: if sparse_mode < 2 then integers(0, 1) else upper_triangular()
  refused:
    - {set: {sparse_mode: 5}, says: only a `sparse_mode` from 0 to 4}
    - {set: {keep_prob: 0}, says: '`keep_prob` must be above 0'}
    - {set: {mask_bytes: 34}, give: [dropout_mask], says: a bit for each of the 280 scores}
    - {set: {N: 3}, says: a multiple of the heads}
    - {set: {mask_columns: 8}, says: '`atten_mask` must be [5, 7]'}
    - {set: {softmax_layout: TND}, says: '`softmax_layout` must be empty'}
    - {mode: packed, set: {actual_seq_qlen: [2, 0, 6, 6]}, says: '`actual_seq_qlen` must rise'}
    - {mode: packed, set: {actual_seq_kvlen: [3, 5, 10, 0]}, says: '`actual_seq_kvlen` must rise'}
