format: 2
name: npu_sum_heads
doc: Sums over the heads, in either layout.
args:
  x: f16[T, N, D] if packed | [B, N, S, D]
keywords:
  layout: str = "BNSD"
  lengths: size[]?
let:
  packed: layout == "TND"
require:
  - {that: 'layout in ["BNSD", "TND"]', else: 'unknown layout {layout}'}
  - {that: not packed or sum(lengths) == T, else: '`lengths` must add up to {T}'}
outputs:
  y: f16[T, D] if packed | [B, S, D]
reference: crate::sum_heads
samples:
  modes:
    padded: {set: {layout: BNSD}, sizes: [{B: 2, N: 4, S: 7, D: 64}]}
    packed: {set: {layout: TND}, sizes: [{T: 9, N: 4, D: 64, lengths: [4, 0, 5]}]}
  refused: [{mode: packed, set: {lengths: [4]}, says: must add up to 9}]
