format: 2
name: scatter_add
doc: A copy of `self` with each element of `src` added at its own place, but with its `index` along `dim`.
types:
  T: [floats, integers, bool, wide_unsigned, float8s]
  I: [i64, i32]
args:
  self: {is: 'T[*sizes]', strided: true}
  dim: int
  index: I[*picked]
  src: T[*offered]
let:
  axis: wrap(dim, len(sizes))
  size: if len(sizes) == 0 then 1 else sizes[axis]
require:
  - that: >-
      prod(picked) == 0 or max(len(picked), 1) == max(len(sizes), 1)
      and all(i == axis or picked[i] <= sizes[i] for i in len(sizes))
    else: '`index` of shape {picked} does not fit `self` of shape {sizes}'
  - that: >-
      prod(picked) == 0 or max(len(picked), 1) == max(len(offered), 1) and prod(picked) <= prod(offered)
      and all(picked[i] <= offered[i] for i in min(len(picked), len(offered)))
    else: '`index` of shape {picked} does not fit `src` of shape {offered}'
  - {that: 'within(index, [size])', else: 'each of `index` must be from 0 to below {size}'}
outputs:
  out: {is: 'T[*sizes]', may_alias: [self]}
reference: crate::reference::aten::indexing::scatter_add
cpu: crate::cpu::aten::scatter::scatter_add
aclnn:
  - name: aclnnScatterAdd
    header: aclnnop/aclnn_scatter_add.h
    source: ops-nn/index/scatter_elements_v2/op_api/aclnn_scatter.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    params:
      self: tensor
      dim: int64
      index: tensor
      src: tensor
      out: tensor
    types: {self: [floats, integers, bool, complex]}
    strided: [out]
    require:
      - that: numel(index) == 0 or rank(index) == rank(self) and rank(src) == rank(self)
        on: [A2, A3]
        else: 'a tensor with no axes does not go with one that has an axis'
samples:
  sizes:
    - {sizes: [3, 20], dim: 1, picked: [2, 9], offered: [3, 10]}
    - {sizes: [24, 3, 2], dim: 0, picked: [4, 3, 2], offered: [4, 3, 2]}
    - {sizes: [], dim: -1, picked: [], offered: []}
    - {sizes: [4, 3], dim: 0, picked: [0, 3], offered: [2, 3]}
  fill: {index: 'integers(0, size - 1)'}
  refused: [{set: {picked: [4, 2]}, says: does not fit}]
