format: 1
name: keep_positive
doc: The positive values, padded with zeros to a power of two, and zeros of a shape that follows from `axes`.
functions:
  positives: {rust: crate::positives, takes: [values], gives: int}
  padded: {rust: crate::padded, takes: [int], gives: int}
  reversed: {rust: crate::reversed, takes: ['int[]'], gives: 'int[]'}
args:
  x: i32[*sizes]
  axes: int[] = [-1]
outputs:
  kept: i32[padded(positives(x))]
  zeros: {is: 'i32[*reversed(reduce(sizes, axes, false))]', when: len(axes) > 0, else: none}
reference: crate::keep_positive
