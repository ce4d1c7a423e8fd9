format: 2
doc: The separate functions for prefill and for decoding, which `npu_fused_infer_attention_score` has since joined.
emulate:
  aclnnPromptFlashAttentionV3:
    source: ops-transformer/attention/prompt_flash_attention
    chips: [A2, A3]
    params:
      query: T[B, *query_sizes{2..3}]
      key: T[B, *key_sizes{2..3}]
      value: T[B, *value_sizes{2..3}]
      pse: T[*pse_sizes{4}]?
      mask: Mask[*mask_sizes{2..4}]?
      query_lengths: int[]?
      key_lengths: int[]?
      deq_scale1: tensor?
      quant_scale1: tensor?
      deq_scale2: tensor?
      quant_scale2: tensor?
      quant_offset2: tensor?
      heads: int64
      scale: double
      before: int64
      after: int64
      layout: str
      key_heads: int64
      mode: int64
      precision: int64
      out: out tensor
    types: {T: [f16, bf16, i8], Mask: &masks [bool, i8, u8]}
    strided: []
    require:
      - {that: 'layout in ["BSH", "BSND", "BNSD", "BNSD_BSND"]', lacks: true, else: 'the `layout` {layout} is not emulated'}
      - &unquantised
        that: T != i8 and dtype(out) != i8 and not (deq_scale1 or quant_scale1 or deq_scale2 or quant_scale2 or quant_offset2)
        lacks: true
        else: a quantised `query` or `out` is not emulated
      - &like {that: dtype(out) == T or dtype(out) == i8, else: '`out` must have dtype {T}, got {out}'}
      - &heads {that: heads > 0 and key_heads >= 0 and (key_heads == 0 or heads % key_heads == 0), else: '`heads` must be a multiple of `key_heads`, got {heads} and {key_heads}'}
      - {that: mode >= 0 and mode <= 4, else: '`mode` must be from 0 to 4, got {mode}'}
      - {that: mode == 0 or mask, else: '`mode` {mode} needs `mask`'}
      - {that: 'mode < 2 or mask_sizes[-2:] == [2048, 2048]', else: '`mask` must be 2048 by 2048, got {mask}'}
      - {that: not mask or mode < 2 or upper_triangular(mask), else: 'in `mode` {mode}, `mask` must be set above its diagonal, and nowhere else'}
    idle: numel(query) == 0
    reference: >-
      attention(layout, split(query, layout, heads), split(key, layout, key_heads or heads), split(value, layout, key_heads or heads),
      scale, pse, mask, query_lengths, key_lengths, (mode, before, after))

  aclnnIncreFlashAttentionV4:
    source: ops-transformer/attention/incre_flash_attention
    chips: [A2, A3]
    params:
      query: T[B, *query_sizes{2..3}]
      keys: C[*key_sizes[i]] for i in count
      values: C[*key_sizes[i]] for i in count
      pse: T[*pse_sizes{4}]?
      mask: Mask[*mask_sizes{2..4}]?
      key_lengths: int[]?
      deq_scale1: tensor?
      quant_scale1: tensor?
      deq_scale2: tensor?
      quant_scale2: tensor?
      quant_offset2: tensor?
      antiquant_scale: T[2, *antiquant_sizes]?
      antiquant_offset: T[2, *antiquant_sizes]?
      block_table: i32[B, width]?
      padding_size: tensor?
      heads: int64
      scale: double
      layout: str
      key_heads: int64
      block_size: int64
      precision: int64
      out: out tensor
    types: {T: [f16, bf16, i8], C: [f16, bf16, i8], Mask: *masks}
    strided: []
    require:
      - {that: 'layout in ["BSH", "BSND", "BNSD"]', else: '`layout` must be BSH, BSND or BNSD, got {layout}'}
      - *unquantised
      - *like
      - *heads
      - {that: count == 1, lacks: true, else: a tensor of keys for each sequence is not emulated}
      - {that: not padding_size, lacks: true, else: '`padding_size` is not emulated'}
      - {that: C == T and not antiquant_scale or C == i8 and antiquant_scale, else: 'the keys must have dtype {T}, or be int8 with `antiquant_scale`'}
      - {that: 'not block_table or len(key_lengths ?? []) > 0 and block_size > 0', else: '`block_table` needs `key_lengths` and `block_size`'}
    idle: numel(query) == 0
    reference: >-
      decoding(layout, split(query, layout, heads), [keys[0], values[0]], key_heads or heads, antiquant_scale, antiquant_offset,
      block_table, block_size, scale, pse, mask, key_lengths)
