format: 2
doc: Writes to a cache of keys and values, and reads from it.
emulate:
  aclnnScatterPaCache:
    # Unverified: the prototype is from torch_npu's call, and the dtypes are those that can be copied.
    since: '8.5'
    chips: [950]
    params:
      key: T[M, N, D]
      cache: mut T[blocks, block_size, N, D]
      slots: I[M]
      compressed_lengths: tensor?
      compressed_offsets: tensor?
      lengths: tensor?
      mode: str
    types: {T: &stored [f32, f16, bf16, i8, u8, i16, i32], I: [i32, i64]}
    require:
      - {that: not (compressed_lengths or compressed_offsets or lengths), lacks: true, else: compression is not emulated}
      - &untiled {that: mode == "Norm", lacks: true, else: 'only the `mode` Norm is emulated, got {mode}'}
      - {that: max(slots) < blocks * block_size, else: 'each slot must be below {blocks * block_size}'}
    dry_run: false
    reference: cache.flatten(0, 1).index_put_([slots[slots >= 0]], key[slots >= 0]).view_as(cache)

  aclnnGatherPaKvCache:
    # Unverified: the prototype is from torch_npu's call, and the dtypes are those that can be copied.
    since: '8.5'
    chips: [A2, A3, 950]
    params:
      key_cache: K[blocks, block_size, N, D]
      value_cache: V[blocks, block_size, N, Dv]
      block_table: I[B, width]
      lengths: I[count]
      key: mut K[M, N, D]
      value: mut V[M, N, Dv]
      starts: I[B]?
      mode: str
      are_bounds: bool
    types: {K: *stored, V: *stored, I: [i32, i64]}
    require:
      - *untiled
      - {that: count == B + (if are_bounds then 1 else 0), else: '`lengths` must have an entry for each of {B} sequences, and as bounds one more, got {lengths}'}
    dry_run: false
    reference: gather([key_cache, value_cache], [key, value], block_table, lengths.diff() if are_bounds else lengths, starts)

  aclnnDequantRopeQuantKvcache:
    source: ops-transformer/posembedding/dequant_rope_quant_kvcache
    chips: [A2, A3]
    params:
      x: X[*tokens{1..2}, width]
      cos: T[*cos_sizes]
      sin: T[*cos_sizes]
      key_cache: mut i8[rows, places, N, D]
      value_cache: mut i8[rows, places, N, D]
      indices: i32[count]
      key_scale: f32[*scale_sizes]
      value_scale: f32[*scale_sizes]
      key_offset: f32[*offset_sizes]?
      value_offset: f32[*offset_sizes]?
      weight_scale: f32[width]?
      token_scale: f32[*token_sizes]?
      bias: B[width]?
      splits: int[]
      quant_mode: str
      layout: str
      with_key_value: bool
      cache_mode: str
      query: out T[*tokens, heads, D]
      key: out T[*key_sizes]
      value: out T[*key_sizes]
    types: {X: [f16, bf16, i32], T: [f16, bf16], B: [f32, f16, bf16, i32]}
    strided: []
    require:
      - {that: X == T or X == i32 and weight_scale, else: '`x` must have dtype {T}, or be int32 with `weight_scale`'}
      - {that: quant_mode == "static" and layout == "BSND", else: '`quant_mode` must be static, and `layout` BSND'}
      - {that: 'cache_mode in ["contiguous", "page"]', else: '`cache_mode` must be contiguous or page, got {cache_mode}'}
      - {that: 'splits == [heads * D, N * D, N * D] and sum(splits) == width', else: '`splits` must be the widths of the query, the key and the value, got {splits}'}
      - {that: 'count == (if cache_mode == "page" then prod(tokens) else tokens[0])', else: '`indices` must have an entry for each sequence, or for each token of a paged cache, got {indices}'}
    dry_run: false
    reference: >-
      wanted([True, with_key_value, with_key_value], rotate_and_store(
      x if x.is_floating_point() else dequantized(x, weight_scale, token_scale, bias), cos, sin, splits, indices, cache_mode,
      [(key_cache, key_scale, key_offset), (value_cache, value_scale, value_offset)]))
