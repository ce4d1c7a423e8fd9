format: 2
name: index_add
doc: '`self`, with slice `i` of `source` times `alpha` added to slice `index[i]` along `dim`.'
types:
  T: [floats, integers, bool, wide_unsigned, float8s]
  I: [i64, i32]
args:
  self: {is: 'T[*sizes]', strided: true}
  dim: int
  index: I[*count{0..1}]
  source: T[*offered]
keywords: {alpha: scalar = 1}
let:
  axis: wrap(dim, len(sizes))
  size: if len(sizes) == 0 then 1 else sizes[axis]
  expected: if len(sizes) == 0 then [prod(count)] else replace(sizes, axis, prod(count))
require:
  - that: offered == expected or offered == [] and expected == [1]
    else: '`source` must have shape {expected}, got {offered}'
  - {that: 'within(index, [size])', else: 'each of `index` must be from 0 to below {size}'}
outputs:
  out: {is: 'T[*sizes]', may_alias: [self]}
reference: crate::reference::aten::indexing::index_add
cpu: crate::cpu::aten::scatter::index_add
aclnn:
  - name: aclnnIndexAdd
    header: aclnnop/aclnn_index_add.h
    source: ops-nn/index/inplace_scatter_add/op_host/op_api/aclnn_index_add.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, dim: int64, index: tensor, source: tensor, alpha: scalar, out: tensor}
    types: {self: [floats, integers, bool]}
    strided: [out]
samples:
  sizes:
    - {sizes: [3, 9, 4], dim: 1, count: [6], offered: [3, 6, 4]}
    - {sizes: [4, 5], dim: -1, count: [], offered: [4, 1]}
    - {sizes: [], dim: 0, count: [1], offered: []}
    - {sizes: [4, 3], dim: 0, count: [0], offered: [0, 3]}
  vary: {alpha: [1, 3]}
  fill: {index: 'integers(0, size - 1)'}
  refused: [{set: {count: [5]}, says: '`source` must have shape'}]
