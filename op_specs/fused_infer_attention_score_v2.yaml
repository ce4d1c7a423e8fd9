format: 2
extends: fused_infer_attention_score.yaml
renames:
  actual_seq_lengths: actual_seq_qlen
  actual_seq_lengths_kv: actual_seq_kvlen
  num_heads: num_query_heads
  scale: softmax_scale
  softmax_lse_flag: return_softmax_lse
name: npu_fused_infer_attention_score_v2
doc: |
  `npu_fused_infer_attention_score` with attention sinks, and other names for some arguments.

  A sink is one more score in each row of its head. It counts in the denominator, but has no value.
types:
  Sink: [bf16, f16, f32]
keywords:
  query_rope: same
  key_rope: same
  pse_shift: same
  atten_mask: same
  actual_seq_qlen: same
  actual_seq_kvlen: same
  block_table: same
  dequant_scale_query: tensor?
  dequant_scale_key: tensor?
  dequant_offset_key: tensor?
  dequant_scale_value: tensor?
  dequant_offset_value: tensor?
  dequant_scale_key_rope: tensor?
  quant_scale_out: tensor?
  quant_offset_out: tensor?
  quant_scale_p: tensor?
  learnable_sink: Sink[num_query_heads]?
  num_query_heads: same
  num_key_value_heads: same
  softmax_scale: same
  pre_tokens: same
  next_tokens: same
  input_layout: same
  sparse_mode: same
  block_size: same
  query_quant_mode: int = 0
  key_quant_mode: int = 0
  value_quant_mode: int = 0
  inner_precise: same
  return_softmax_lse: same
  query_dtype: int?
  key_dtype: int?
  value_dtype: int?
  query_rope_dtype: int?
  key_rope_dtype: int?
  key_shared_prefix_dtype: int?
  value_shared_prefix_dtype: int?
  dequant_scale_query_dtype: int?
  dequant_scale_key_dtype: int?
  dequant_scale_value_dtype: int?
  dequant_scale_key_rope_dtype: int?
  out_dtype: int?
lacks: [dequant_scale_query, dequant_scale_key, dequant_offset_key, dequant_scale_value, dequant_offset_value,
        dequant_scale_key_rope, quant_scale_out, quant_offset_out, quant_scale_p, query_quant_mode, key_quant_mode,
        value_quant_mode, query_dtype, key_dtype, value_dtype, query_rope_dtype, key_rope_dtype,
        key_shared_prefix_dtype, value_shared_prefix_dtype, dequant_scale_query_dtype, dequant_scale_key_dtype,
        dequant_scale_value_dtype, dequant_scale_key_rope_dtype, out_dtype]
reference: crate::reference::fused_infer_attention_score_v2
cpu: crate::cpu::fused_infer_attention_score_v2
aclnn:
  - name: aclnnFusedInferAttentionScoreV4
    extends: aclnnFusedInferAttentionScoreV3
    header: aclnnop/aclnn_fused_infer_attention_score_v4.h
    # Unverified: the torch_npu for 8.3 is the first to call it.
    since: 8.3.RC1
    params:
      key_rope_antiquant_scale: same
      dequant_scale_query: tensor? = none
      learnable_sink: tensor?
      value_antiquant_mode: same
      query_quant_mode: int64 = 0
    let:
      fast: fits_fast and not (learnable_sink and Sink == bf16 and width == 64)
    require:
      - {that: not learnable_sink or fast or Sink == bf16, status: 561002, else: 'with these sizes, `learnable_sink` must be bf16'}
      - {that: not learnable_sink or Sink == bf16, unreliable: true, else: '`learnable_sink` must be bf16'}
  - extends: aclnnFusedInferAttentionScoreV5
    params:
      learnable_sink: tensor?
    require:
      - {that: not learnable_sink or Sink == T, status: 561002, else: '`learnable_sink` must have the dtype of `query`'}
      - that: 'not learnable_sink or width in [64, 128, 192] and out_width in [64, 128] and inner_precise == 0 and not pse_shift'
        status: 561002
        else: '`learnable_sink` needs heads of 64, 128 or 192, values of 64 or 128, `inner_precise` 0 and no `pse_shift`'
samples:
  modes:
    paged:
      set: {input_layout: TND, block_table: true, atten_mask: false, pse_shift: false, query_rope: false, key_rope: false,
            learnable_sink: true, block_heads: [], block_size: 16, softmax_scale: 0.125, return_softmax_lse: true}
      sizes:
        - {tokens: 7, num_query_heads: 4, num_key_value_heads: 2, D: 64, Dv: 128, blocks: 7, entries: 2,
           actual_seq_qlen: [1, 2, 7], actual_seq_kvlen: [29, 0, 5]}
        - {tokens: 7, num_query_heads: 2, D: 5, Dv: 5, blocks: 6, block_heads: [2], block_size: 4, entries: 3, sparse_mode: 4,
           atten_mask: true, mask_batch: [], mask_rows: 4, mask_columns: 4, pre_tokens: 3, next_tokens: 0, softmax_scale: 1,
           return_softmax_lse: false, actual_seq_qlen: [5, 7], actual_seq_kvlen: [5, 11]}
        - {input_layout: BNSD, block_table: false, learnable_sink: false, B: 2, S: 3, KS: 5, num_query_heads: 2, D: 16, Dv: 16,
           pse_shift: true, pse_batch: 2, pse_rows: 3, pse_columns: 5}
        - {input_layout: BSH, learnable_sink: false, B: 2, S: 1, num_query_heads: 2, D: 32, Dv: 32, blocks: 2, entries: 1,
           actual_seq_kvlen: [11]}
        - {input_layout: BSH, learnable_sink: false, B: 0, S: 1, num_query_heads: 2, D: 32, Dv: 32, blocks: 2, entries: 1}
        - {input_layout: BNSD_NBSD, learnable_sink: false, B: 1, S: 2, num_query_heads: 2, num_key_value_heads: 1, D: 512, Dv: 512,
           R: 64, query_rope: true, key_rope: true, blocks: 1, block_heads: [1], entries: 1, softmax_scale: 0.04, actual_seq_kvlen: [9]}
  fill:
    atten_mask: upper_triangular()
    block_table: distinct(blocks)
  refused:
    - {set: {key_quant_mode: 1}, says: not supported}
    - {set: {actual_seq_qlen: [2, 1, 7]}, says: '`actual_seq_qlen` must rise'}
