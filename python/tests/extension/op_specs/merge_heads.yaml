format: 2
name: merge_heads
doc: Joins the last two axes. `layout` says how many come before them.
args:
  x: f32[B, S, N, D] if layout == "BSND" | [S, N, D] if layout == "TND"
  layout: str = "BSND"
outputs:
  y: f32[B, S, N * D] if layout == "BSND" | [S, N * D]
reference: crate::reference::merge_heads
samples:
  sizes: [{B: 2, S: 3, N: 4, D: 5}]
  vary: {layout: [BSND, TND]}
