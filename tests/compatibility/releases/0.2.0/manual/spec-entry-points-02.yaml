format: 2
name: npu_rotate
doc: Rotates pairs of values, and can also give the norm of each row.
types: {T: [f16, bf16, f32]}
args: {x: 'T[*rows, D]'}
keywords: {mode: str = "half", with_norms: bool = false}
require:
  - {that: 'mode in ["half", "interleave"]', else: 'unknown mode {mode}'}
outputs:
  y: T[*rows, D]
  norms: {is: 'f32[*rows]', when: with_norms, else: []}
reference: crate::rotate
aclnn:
  - name: aclnnRotateV2
    header: aclnnop/aclnn_rotate_v2.h
    source: posembedding/rotate/docs/aclnnRotateV2.md
    library: transformer
    since: '9.0'
    chips: [A2, A3, 950 since 9.1]
    refuses_empty: [before 9.1]
    strided: {since 9.2: [out]}
    types:
      T: {all: [f16, f32], A2: [bf16]}
    params:
      x: T[*rows, D]
      mode: {is: int64, map: {half: 0, interleave: 1}}
      with_norms: bool
      tile_size: {is: int64 = 128, any: true}
      out: T[*rows, D] = y
      norms: {is: 'f32[*rows]', when: with_norms, else: '[] | [1]'}
    let:
      pairs: D / 2
    require:
      - {that: pairs <= 448, on: [A2, A3], status: 561002, else: 'at most 448 pairs, got {pairs}'}
      - {that: pairs % 8 == 0, unreliable: true, else: the pairs must be a multiple of 8}
  - name: aclnnRotate
    custom_package: true
    when: mode == "half"
    inherit: true
    params:
      x: tensor[] = [x]
      with_norms: bool
      y: tensor
      norms: tensor
    require:
      - {that: D <= 256, else: 'at most 256 values in a row, got {D}'}
