format: 2
name: cut
doc: Cuts a matrix into pieces with these numbers of rows.
args:
  x: f32[R, K]
  lengths: size[]
require:
  - {that: sum(lengths) == R and min(lengths) >= 0, else: "`lengths` must add up to {R}"}
outputs:
  pieces: f32[lengths[i], K] for i in len(lengths)
reference: crate::reference::cut
samples:
  sizes: [{R: 5, K: 2, lengths: [2, 0, 3]}]
