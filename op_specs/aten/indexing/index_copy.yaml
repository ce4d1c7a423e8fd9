format: 2
name: index_copy
doc: |
  `self`, with slice `index[i]` along `dim` replaced by slice `i` of `source`.

  It is not defined which of several slices with one index is stored.
types:
  T: [floats, integers, bool, wide_unsigned, float8s, complex]
  I: [i64, i32]
args:
  self: {is: 'T[*sizes]', strided: true}
  dim: int
  index: I[*count{0..1}]
  source: {is: 'T[*offered]', strided: true}
let:
  axis: wrap(dim, len(sizes))
  size: if len(sizes) == 0 then 1 else sizes[axis]
  expected: if len(sizes) == 0 then [prod(count)] else replace(sizes, axis, prod(count))
require:
  - that: offered == expected or offered == [] and expected == [1]
    else: '`source` must have shape {expected}, got {offered}'
  - {that: 'within(index, [size])', else: 'each of `index` must be from 0 to below {size}'}
outputs:
  out: {is: 'T[*sizes]', compare: exact, may_alias: [self]}
reference: crate::cpu::aten::scatter::index_copy
aclnn:
  - name: aclnnIndexCopy
    header: aclnnop/aclnn_index_copy.h
    source: ops-nn/index/scatter_update/op_api/aclnn_index_copy.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, dim: int64, index: tensor, source: tensor, out: tensor}
    types:
      self: {all: [floats, integers, bool, complex], 950: [u32, u64]}
    strided: [out]
samples:
  sizes:
    - {sizes: [3, 9, 4], dim: 1, count: [6], offered: [3, 6, 4]}
    - {sizes: [4, 5], dim: -1, count: [], offered: [4, 1]}
    - {sizes: [], dim: 0, count: [1], offered: []}
    - {sizes: [4, 3], dim: 0, count: [0], offered: [0, 3]}
  fill: {index: distinct(size)}
  refused: [{set: {count: [5]}, says: '`source` must have shape'}]
