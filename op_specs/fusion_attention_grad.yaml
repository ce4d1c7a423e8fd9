format: 2
extends: fusion_attention.yaml
renames: {scale: scale_value}
name: npu_fusion_attention_grad
doc: |
  The gradients of `npu_fusion_attention`.

  The weights are computed again, as `exp(score - softmax_max) / softmax_sum`. The statistics and `attention_in` may be
  those of more keys than this call has, as in ring attention. `dq` is then the term of these keys.

  torch_npu has no `dropout_mask` here, and always draws the mask again from `seed` and `offset`.
args:
  query: same
  key: same
  value: same
  dy:
    is: >-
      T[tokens, head_num, out_width] if packed | [B, head_num, S, out_width] if input_layout == "BNSD"
      | [B, S, out_row] if input_layout == "BSH" | [S, B, out_row] if input_layout == "SBH" | [B, S, head_num, out_width]
    strided: true
  head_num: same
  input_layout: same
keywords:
  pse: same
  padding_mask: same
  atten_mask: same
  softmax_max: &statistics f32[tokens, head_num, 8] if packed | [B, head_num, S, 8]?
  softmax_sum: *statistics
  softmax_in: {is: 'T[0]?', doc: The forward's placeholder.}
  attention_in:
    is: >-
      T[tokens, head_num, out_width] if packed | [B, head_num, S, out_width] if input_layout == "BNSD"
      | [B, S, out_row] if input_layout == "BSH" | [S, B, out_row] if input_layout == "SBH" | [B, S, head_num, out_width]?
    doc: The result of the forward.
    strided: true
  scale_value: same
  keep_prob: same
  pre_tockens: same
  next_tockens: same
  inner_precise: same
  seed: same
  offset: same
  numels: {is: int = 0, doc: It is not read.}
  prefix: same
  actual_seq_qlen: same
  actual_seq_kvlen: same
  sparse_mode: same
  gen_mask_parallel: same
  sync: same
  softmax_layout: same
  sink: same
  dropout_mask: same
require:
  - {that: softmax_max and softmax_sum and attention_in, else: '`softmax_max`, `softmax_sum` and `attention_in` must be given'}
outputs:
  dq:
    is: >-
      T[tokens, head_num, D] if packed | [B, head_num, S, D] if input_layout == "BNSD"
      | [B, S, D] if input_layout == "BSH" | [S, B, D] if input_layout == "SBH" | [B, S, head_num, D]
    written: max(query_ends) if packed
    tolerance: {floor: tensor}
  dk:
    is: >-
      T[kv_tokens, N, Dk] if packed | [B, N, KS, Dk] if input_layout == "BNSD"
      | [B, KS, Dk] if input_layout == "BSH" | [KS, B, Dk] if input_layout == "SBH" | [B, KS, N, Dk]
    written: max(key_ends) if packed
    tolerance: {floor: tensor}
  dv:
    is: >-
      T[kv_tokens, N, Dv] if packed | [B, N, KS, Dv] if input_layout == "BNSD"
      | [B, KS, Dv] if input_layout == "BSH" | [KS, B, Dv] if input_layout == "SBH" | [B, KS, N, Dv]
    written: max(key_ends) if packed
    tolerance: {floor: tensor}
  dpse:
    is: T[pse_batch, head_num, pse_rows, KS]
    doc: A placeholder, since no NPU computes it. It is zero on the CPU.
    when: pse
    else: none
    written: 0
    compare: opaque
  dsink: {is: 'f32[0]', doc: A placeholder.}
reference: crate::reference::fusion_attention_grad
cpu: crate::cpu::fusion_attention_grad
backward:
aclnn:
  - name: aclnnFlashAttentionScoreGrad
    header: aclnnop/aclnn_flash_attention_score_grad.h
    source: ops-transformer/attention/flash_attention_score_grad
    since: 8.1.RC1
    library: transformer
    chips: [A2, A3]
    when: not packed and softmax_layout == ""
    inherit: true
    omits: [actual_seq_qlen, actual_seq_kvlen, gen_mask_parallel, sync, seed, offset, numels]
    params:
      query: tensor
      key: tensor
      value: tensor
      dy: tensor
      pse_shift: tensor? = pse
      drop_mask: tensor? = dropout_mask
      padding_mask: tensor?
      atten_mask: tensor?
      softmax_max: tensor?
      softmax_sum: tensor?
      softmax_in: tensor?
      attention_in: tensor?
      prefix: {is: 'int[]? = []', any: true}
      scale_value: double
      keep_prob: double
      pre_tockens: int64
      next_tockens: int64
      head_num: int64
      input_layout: str
      inner_precise: int64
      sparse_mode: int64
      dq: tensor
      dk: tensor
      dv: tensor
      dpse: tensor?
    strided: [dq, dk, dv]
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
  - name: aclnnFlashAttentionUnpaddingScoreGrad
    extends: aclnnFlashAttentionScoreGrad
    when: packed and softmax_layout == ""
    omits: [gen_mask_parallel, sync, seed, offset, numels]
    params:
      prefix: same
      actual_seq_qlen: int[]? = actual_seq_qlen ?? []
      actual_seq_kvlen: int[]? = actual_seq_kvlen ?? []
  - name: aclnnFlashAttentionUnpaddingScoreGradV4
    extends: aclnnFlashAttentionUnpaddingScoreGrad
    # Unverified: the torch_npu for 8.3 is the first to call it.
    since: 8.3.RC1
    when: packed
    params:
      softmax_layout: &layout {is: str, map: {'': '', TND: same_as_input}}
  - name: aclnnFlashAttentionScoreGradV4
    extends: aclnnFlashAttentionUnpaddingScoreGrad
    # Unverified: the torch_npu for 9.0 is the first to call it.
    since: 9.0.0
    chips: [950]
    when:
    omits: [gen_mask_parallel, sync, numels]
    params:
      attention_in: same
      sink: tensor?
      query_rope: tensor? = none
      key_rope: tensor? = none
      d_scale_q: tensor? = none
      d_scale_k: tensor? = none
      d_scale_v: tensor? = none
      d_scale_dy: tensor? = none
      d_scale_o: tensor? = none
      actual_seq_kvlen: same
      q_start_idx: {is: 'int[]? = []', any: true}
      kv_start_idx: {is: 'int[]? = []', any: true}
      input_layout: same
      softmax_layout: *layout
      sparse_mode: same
      pse_type: int64 = 1
      seed: int64
      offset: int64
      out_dtype: int64 = 0
      dv: same
      dq_rope: tensor? = none
      dk_rope: tensor? = none
      dpse: same
      dsink: tensor?
samples:
