format: 2
doc: >-
  The versions of attention for training that `npu_fusion_attention` does not have: a bias that is added after the scale,
  separate rotary parts, and sinks. Masks and statistics are as there.
emulate:
  aclnnFlashAttentionScoreV2:
    source: ops-transformer/attention/flash_attention_score
    chips: [A2, A3]
    params:
      query: T[*query_sizes{3..4}]
      key: T[*key_sizes{3..4}]
      value: T[*value_sizes{3..4}]
      pse: tensor?
      drop_mask: u8[*mask_bytes]?
      padding_mask: tensor?
      mask: tensor?
      prefix: int[]?
      query_starts: int[]?
      key_starts: int[]?
      scale: double
      keep_prob: double
      before: int64
      after: int64
      heads: int64
      layout: str
      precision: int64
      mode: int64
      pse_type: int64
      most: out f32[*statistics]
      total: out f32[*statistics]
      placeholder: tensor?
      out: out T[*out_sizes]
    types: &types {T: [f16, bf16, f32], pse: [f16, bf16, f32], mask: [bool, u8]}
    require: &rules
      - {that: 'layout in ["BSH", "SBH", "BSND", "BNSD", "TND"]', else: '`layout` must be BSH, SBH, BSND, BNSD or TND, got {layout}'}
      - {that: heads > 0, else: '`heads` must be above 0, got {heads}'}
      - {that: keep_prob > 0 and keep_prob <= 1, else: '`keep_prob` must be above 0 and at most 1, got {keep_prob}'}
      - {that: keep_prob == 1 or drop_mask, else: a `keep_prob` below 1 needs `drop_mask`}
      - {that: mode >= 0 and mode <= 4, lacks: true, else: 'only a `mode` from 0 to 4 is emulated, got {mode}'}
      - {that: 'pse_type in [0, 1]', lacks: true, else: 'only a `pse_type` of 0 or 1 is emulated, got {pse_type}'}
      - {that: not padding_mask, lacks: true, else: '`padding_mask` is not emulated'}
      - {that: not pse or layout != "TND", lacks: true, else: '`pse` is not emulated in TND'}
      - {that: 'not mask or mode < 2 or shape(mask) == [2048, 2048]', status: 561103, else: '`mask` must be 2048 by 2048, got {mask}'}
      - {that: not mask or mode < 2 or upper_triangular(mask), else: 'in `mode` {mode}, `mask` must be set above its diagonal, and nowhere else'}
    reference: training.py:forward

  aclnnFlashAttentionVarLenScoreV2:
    extends: aclnnFlashAttentionScoreV2
    params: &ends {prefix: same, query_ends: 'int[]?', key_ends: 'int[]?'}

  # Unverified: the releases that first have those below, and the prototypes with a sink, which are from torch_npu's calls.
  aclnnFlashAttentionVarLenScoreV3:
    extends: aclnnFlashAttentionVarLenScoreV2
    since: '8.5'
    params: {query: same, query_rope: tensor?, key: same, key_rope: tensor?}

  aclnnFlashAttentionScoreV3:
    extends: aclnnFlashAttentionScoreV2
    since: '8.5'
    params: {mask: same, sink: 'f32[heads]?'}

  aclnnFlashAttentionVarLenScoreV5:
    extends: aclnnFlashAttentionVarLenScoreV3
    params: {mask: same, sink: 'f32[heads]?', pse_type: same, statistics_layout: str}

  aclnnFlashAttentionScoreGradV2:
    source: ops-transformer/attention/flash_attention_score_grad
    chips: [A2, A3]
    params:
      query: T[*query_sizes{3..4}]
      key: T[*key_sizes{3..4}]
      value: T[*value_sizes{3..4}]
      grad: T[*out_sizes]
      pse: tensor?
      drop_mask: u8[*mask_bytes]?
      padding_mask: tensor?
      mask: tensor?
      most: f32[*statistics]
      total: f32[*statistics]
      placeholder: tensor?
      out: T[*out_sizes]
      prefix: int[]?
      query_starts: int[]?
      key_starts: int[]?
      scale: double
      keep_prob: double
      before: int64
      after: int64
      heads: int64
      layout: str
      precision: int64
      mode: int64
      pse_type: int64
      grad_query: out T[*query_sizes]
      grad_key: out T[*key_sizes]
      grad_value: out T[*value_sizes]
      # No NPU computes it.
      grad_pse: tensor?
    types: *types
    require: *rules
    reference: training.py:backward

  aclnnFlashAttentionUnpaddingScoreGradV2:
    extends: aclnnFlashAttentionScoreGradV2
    params: *ends

  aclnnFlashAttentionUnpaddingScoreGradV3:
    extends: aclnnFlashAttentionUnpaddingScoreGradV2
    since: '8.5'
    params:
      query: same
      query_rope: tensor?
      key: same
      key_rope: tensor?
      grad_query: same
      grad_query_rope: out tensor?
      grad_key: same
      grad_key_rope: out tensor?

  aclnnFlashAttentionScoreGradV3:
    extends: aclnnFlashAttentionScoreGradV2
    since: '8.5'
    params: {out: same, sink: 'f32[heads]?', grad_pse: same, grad_sink: out tensor?}

  aclnnFlashAttentionUnpaddingScoreGradV5:
    extends: aclnnFlashAttentionUnpaddingScoreGradV3
    params: {out: same, sink: 'f32[heads]?', pse_type: same, statistics_layout: str, grad_pse: same, grad_sink: out tensor?}
