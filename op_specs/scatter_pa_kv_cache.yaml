format: 2
name: npu_scatter_pa_kv_cache
doc: |
  Writes each token's keys and values into a paged cache, in place.

  Slot `s` is at `s % block_size` in block `s / block_size`. A token whose slot is -1 is padding, and is
  skipped. Where two have the same slot, the later wins on the CPU.
types:
  T: [f16, bf16, f32, i8, u8, i16, i32, f8e4m3, f8e5m2]
  Index: [i32, i64]
args:
  key: T[tokens, heads, D]
  value: T[tokens, heads, Dv]
  key_cache: mut T[blocks, block_size, heads, D]
  value_cache: mut T[blocks, block_size, heads, Dv]
  slot_mapping: Index[tokens]
keywords:
  compress_lens: tensor?
  compress_seq_offsets: tensor?
  seq_lens: tensor?
  cache_mode: {is: 'str? = "PA_NZ"', doc: 'Pass `Norm`, or none. The default is the vendor''s, and is not supported.'}
lacks: [compress_lens, compress_seq_offsets, seq_lens]
require:
  - {that: '(cache_mode ?? "Norm") == "Norm"', lacks: true, else: 'only the `cache_mode` Norm is supported, got {cache_mode}'}
  - that: 'within(slot_mapping, [blocks * block_size], -1)'
    else: '`slot_mapping` holds a slot that is neither -1 nor among the {blocks * block_size} of the cache'
outputs:
  key_cache: {compare: exact, returned: false}
  value_cache: {compare: exact, returned: false}
idle: tokens == 0
split: [heads]
reference: crate::reference::scatter_pa_kv_cache
cpu: crate::cpu::scatter_pa_kv_cache
aclnn:
  - name: aclnnScatterPaKvCache
    header: aclnnop/aclnn_scatter_pa_kv_cache.h
    source: ops-transformer/attention/scatter_pa_kv_cache
    # Unverified: the torch_npu for 8.3 is the first to call it, and that for 9.0 the first for a 950.
    since: 8.3.RC1
    library: transformer
    chips: [A2, A3, 950 since 9.0]
    inherit: true
    types:
      T: {all: [f16, bf16, i8], 950: [f32, u8, i16, i32, f8e4m3, f8e5m2]}
    params:
      key: tensor
      key_cache: tensor
      slot_mapping: tensor
      value: tensor
      value_cache: tensor
      compress_lens: tensor?
      compress_seq_offsets: tensor?
      seq_lens: tensor?
      cache_mode: str? = cache_mode ?? "Norm"
      scatter_mode: str = "None"
      strides: {is: 'int[]? = [1, 1]', any: true}
      offsets: {is: 'int[]? = [0, 0]', any: true}
    # Only the newest source was read.
    strided: {since 9.2: [key_cache, value_cache]}
samples:
  sizes:
    - {tokens: 9, heads: 2, D: 7, Dv: 3, blocks: 3, block_size: 5, cache_mode: Norm}
    - {tokens: 48, heads: 8, D: 128, Dv: 128, blocks: 4, block_size: 16, cache_mode: Norm}
    - {tokens: 0, heads: 2, D: 16, Dv: 16, blocks: 1, block_size: 4, cache_mode: Norm}
  fill:
    slot_mapping: distinct(blocks * block_size, -1)
  refused:
    - {set: {cache_mode: PA_NZ}, says: only the `cache_mode` Norm}
