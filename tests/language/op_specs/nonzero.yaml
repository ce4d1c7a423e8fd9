format: 2
name: nonzero
doc: The position of each element that is not zero.
types: {T: [f32, i32]}
args:
  x: T[*sizes]
outputs:
  positions: {is: 'i64[prod(sizes), len(sizes)]', bounded: true}
reference: crate::bounded::nonzero
aclnn:
  - name: aclnnFindNonzero
    custom_package: true
    inherit: true
    params: {x: tensor, positions: tensor}
samples:
  sizes: [{sizes: [3, 7]}, {sizes: [9]}, {sizes: []}, {sizes: [0, 2]}]
  fill: {x: 'integers(0, 1)'}
