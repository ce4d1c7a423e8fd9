format: 2
name: npu_mrope
doc: |
  Rotary position embedding of queries and keys, with angles from a cache.

  Row `positions[t]` of the cache has the cosine of each pair of token `t`, and then the sines. The first `R`
  elements of each head turn as in `npu_rotary_mul`, and the others are copied.
types: {T: [f16, bf16, f32]}
args:
  positions: i64[tokens]
  query: {is: 'T[tokens, Q]', doc: The heads side by side., strided: true}
  key: {is: 'T[tokens, K]', strided: true}
  cos_sin_cache: T[P, R]
  head_size: int
keywords:
  mrope_section: {is: 'int[]?', doc: Only zeros are supported. They stand for no sections.}
  rotary_mode: {is: 'str? = "half"', doc: '`half` or `interleave`.'}
  cache_mode: {is: 'str? = "default"', doc: 'Or `interleave`. It only says how sections are joined.'}
require:
  - that: not mrope_section or min(mrope_section) == 0 and max(mrope_section) == 0
    lacks: true
    else: 'only zeros are supported as `mrope_section`, got {mrope_section}'
  - that: '(cache_mode ?? "default") in ["default", "interleave"]'
    else: '`cache_mode` must be default or interleave, got {cache_mode}'
  - that: '(rotary_mode ?? "half") in ["half", "interleave"]'
    else: '`rotary_mode` must be half or interleave, got {rotary_mode}'
  - that: R > 0 and R % 2 == 0 and R <= head_size
    else: 'a row of `cos_sin_cache` must have an even length from 2 to `head_size`, {head_size}, got {R}'
  - that: head_size > 0 and Q % head_size == 0 and K % head_size == 0
    else: 'the rows of `query` and `key` must be whole heads of {head_size}, got {Q} and {K}'
  - {that: 'within(positions, [P])', else: '`positions` names a row that is not among the {P} of `cos_sin_cache`'}
outputs:
  query_out: T[tokens, Q]
  key_out: T[tokens, K]
split: [tokens]
split_together:
  - {names: [Q, K], parts: K / head_size, when: K > 0 and Q % K == 0}
reference: crate::reference::mrope
cpu: crate::cpu::mrope
aclnn:
  - name: aclnnRopeWithSinCosCacheV2
    header: aclnnop/aclnn_rope_with_sin_cos_cache_v2.h
    source: ops-transformer/posembedding/rope_with_sin_cos_cache
    # Unverified: the torch_npu for 9.0 is the first to call it.
    since: 9.0.0
    library: transformer
    chips: [A2, A3, 950]
    refuses_empty: [A2, A3, 950]
    inherit: true
    params:
      positions: tensor
      query_in: tensor = query
      key_in: tensor = key
      cos_sin_cache: tensor
      mrope_section: &sections 'int[]? = mrope_section ?? [0, 0, 0]'
      head_size: int64
      is_neox_style: &style {is: bool = rotary_mode, map: {half: true, interleave: false}}
      cache_mode: {is: int64, map: {default: 0, interleave: 1}}
      query_out: tensor
      key_out: tensor
    strided: [query_out, key_out]
    let: &unit
      unit: if T == f32 then 16 else 32
    require:
      - &aligned
        that: head_size % unit == 0 and R % unit == 0
        status: 561002
        else: '`head_size` and a row of `cos_sin_cache` must be multiples of {unit}, got {head_size} and {R}'
      # The kernel is told the distance between rows, and no other stride.
      - &dense {that: dense_rows(query_in) and dense_rows(key_in), else: the rows of `query` and `key` must have no gaps}
      - {that: 'not mrope_section or len(mrope_section) in [3, 4]', else: '`mrope_section` must have 3 or 4 entries'}
  - name: aclnnRopeWithSinCosCache
    header: aclnnop/aclnn_rope_with_sin_cos_cache.h
    source: ops-transformer/posembedding/rope_with_sin_cos_cache
    since: 8.1.RC1
    library: transformer
    chips: [A2, A3, 950 since 9.0]
    refuses_empty: [since 9.0]
    inherit: true
    omits: [cache_mode]
    params:
      positions: tensor
      query_in: tensor = query
      key_in: tensor = key
      cos_sin_cache: tensor
      mrope_section: *sections
      head_size: int64
      is_neox_style: *style
      query_out: tensor
      key_out: tensor
    strided: [query_out, key_out]
    let: *unit
    require: [*aligned, *dense]
samples:
  sizes:
    - {tokens: 5, Q: 256, K: 128, head_size: 64, P: 9, R: 64}
    - {tokens: 3, Q: 192, K: 96, head_size: 96, P: 4, R: 32, mrope_section: [0, 0, 0]}
    - {tokens: 4, Q: 30, K: 10, head_size: 10, P: 2, R: 6}
    - {tokens: 48, Q: 4096, K: 1024, head_size: 128, P: 512, R: 128}
    - {tokens: 0, Q: 64, K: 64, head_size: 64, P: 4, R: 64}
  vary:
    rotary_mode: [half, interleave]
  fill:
    positions: integers(0, P - 1)
    cos_sin_cache: uniform(-1, 1)
  refused:
    - {set: {mrope_section: [8, 12, 12]}, says: only zeros are supported}
    - {set: {cache_mode: half}, says: must be default or interleave}
    - {set: {rotary_mode: quarter}, says: must be half or interleave}
    - {set: {R: 66}, says: an even length from 2 to}
    - {set: {K: 96}, says: whole heads}
