format: 2
name: loudest
doc: The magnitudes of `x`, and where the greatest of each row is.
args:
  x: f32[M, N]
require:
  - {that: N > 0, else: a row must not be empty}
outputs:
  index: {is: 'i32[M]', ties: {in: magnitudes, axis: 1}}
  magnitudes: f32[M, N]
reference: crate::loudest
samples:
  sizes: [{M: 4, N: 9}]
