format: 2
name: npu_apply_rotary_pos_emb
doc: |
  Applies `npu_rotary_mul` to `query` and `key` in place, with one pair of tables for all heads.

  `outer` and `inner` are the axes that `layout` has before and after the heads.
types: {T: [f16, bf16, f32]}
args:
  query: mut T[*outer{outer_rank}, heads, *inner{inner_rank}, D]
  key: mut T[*outer, key_heads, *inner, D]
  cos: T[*table{outer_rank} to outer, 1, *inner, R]
  sin: T[*table, 1, *inner, R]
  layout: {is: str = "BSND", doc: '`BSND`, `SBND`, `BNSD` or `TND`.'}
  rotary_mode: {is: str = "half", doc: '`half` or `interleave`.'}
let:
  outer_rank: 'if layout in ["BSND", "SBND"] then 2 else 1'
  inner_rank: if layout == "BNSD" then 1 else 0
require:
  - that: 'layout in ["BSND", "SBND", "BNSD", "TND"]'
    else: '`layout` must be BSND, SBND, BNSD or TND, got {layout}'
  - that: 'rotary_mode in ["half", "interleave"]'
    else: '`rotary_mode` must be half or interleave, got {rotary_mode}'
  - {that: R == D, lacks: true, else: 'only tables as wide as a head are supported, got {R} for {D}'}
  - {that: D % 2 == 0, else: 'the last dimension must be even, got {D}'}
split: [outer, inner]
split_together:
  - {names: [heads, key_heads], parts: key_heads, when: key_heads > 1 and heads % key_heads == 0}
reference: crate::reference::apply_rotary_pos_emb
cpu: crate::cpu::apply_rotary_pos_emb
aclnn:
  - name: aclnnApplyRotaryPosEmbV2
    header: aclnnop/aclnn_apply_rotary_pos_emb_v2.h
    source: ops-transformer/posembedding/apply_rotary_pos_emb
    # Unverified: the torch_npu for 8.3 is the first to call it.
    since: 8.3.RC1
    library: transformer
    chips: [A2, A3, 950]
    refuses_empty: [A2, A3, 950]
    inherit: true
    params:
      query: tensor
      key: tensor
      cos: tensor
      sin: tensor
      layout: &layout {is: int64, map: {BSND: 1, SBND: 2, BNSD: 3, TND: 4}}
      rotary_mode: str
    strided: {since 8.5: [query, key]}
    require:
      # Those chips would compute `half`, whatever the mode.
      - {that: rotary_mode == "half", on: [A2, A3], status: 561002, else: '`rotary_mode` must be half, got {rotary_mode}'}
      - &older
        that: layout == 1 and D == 128
        on: [A2 before 8.5, A3 before 8.5]
        status: 561002
        else: the layout must be BSND, with heads of 128
      - &layouts {that: 'layout in [1, 4]', on: [A2, A3], status: 561002, else: the layout must be BSND or TND}
      - &sizes {that: 'D in [64, 128]', on: [A2, A3], status: 561002, else: 'a head must be of 64 or 128, got {D}'}
      - &whole {that: table == outer, on: [A2, A3], status: 561002, else: '`cos` must have a row for each token, got {cos}'}
      # One token's heads, five times over, must fit in 192 KiB beside its tables.
      - &room
        that: D * (if T == f16 then 10 * (heads + key_heads) + 8 else 20 * (heads + key_heads) + 16) <= 196608
        on: [A2, A3]
        unreliable: true
        else: '{heads} and {key_heads} heads of {D} are too many for the buffer of a core'
      - &widest {that: D <= 1024, on: [950], status: 561002, else: 'a head can be of at most 1024, got {D}'}
      - &batch
        that: 'layout == 3 or table[if layout == 1 then 1 else 0] == outer[if layout == 1 then 1 else 0]'
        on: [950]
        status: 561002
        else: '`cos` can be broadcast over the batch, but not over the sequence, got {cos}'
  - name: aclnnApplyRotaryPosEmb
    header: aclnnop/aclnn_apply_rotary_pos_emb.h
    source: ops-transformer/posembedding/apply_rotary_pos_emb
    since: 8.1.RC1
    library: transformer
    chips: [A2, A3, 950]
    refuses_empty: [A2, A3, 950]
    when: rotary_mode == "half"
    inherit: true
    params: {query: tensor, key: tensor, cos: tensor, sin: tensor, layout: *layout}
    strided: {since 8.5: [query, key]}
    require: [*older, *layouts, *sizes, *whole, *room, *widest, *batch]
samples:
  sizes:
    - {layout: BSND, outer: [2, 3], table: [2, 3], inner: [], heads: 4, key_heads: 2, D: 128, R: 128}
    - {layout: TND, outer: [6], table: [6], inner: [], heads: 3, key_heads: 1, D: 64, R: 64}
    - {layout: BNSD, outer: [2], table: [1], inner: [5], heads: 2, key_heads: 2, D: 70, R: 70}
    - {layout: SBND, outer: [3, 2], table: [3, 1], inner: [], heads: 2, key_heads: 1, D: 6, R: 6}
    - {layout: TND, outer: [0], table: [0], inner: [], heads: 2, key_heads: 1, D: 64, R: 64}
  vary:
    rotary_mode: [half, interleave]
  fill:
    cos: uniform(-1, 1)
    sin: uniform(-1, 1)
  refused:
    - {set: {layout: BSH}, says: '`layout` must be'}
    - {set: {rotary_mode: quarter}, says: must be half or interleave}
    - {set: {R: 64}, says: as wide as a head}
    - {set: {D: 7, R: 7}, says: must be even}
