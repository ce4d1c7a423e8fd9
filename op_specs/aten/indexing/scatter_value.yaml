format: 2
name: scatter
overload: value
rust: scatter_value
doc: A copy of `self` that has `value` at the place of each element of `index`, but with that index along `dim`.
types:
  T: [floats, integers, bool, wide_unsigned, float8s, complex]
  I: [i64, i32]
args:
  self: {is: 'T[*sizes]', strided: true}
  dim: int
  index: I[*picked]
  value: scalar
keywords:
  reduce: {is: str = "none", doc: 'With `add` or `multiply`, the new values are combined with the old one.'}
let:
  axis: wrap(dim, len(sizes))
  size: if len(sizes) == 0 then 1 else sizes[axis]
require:
  - {that: 'reduce in ["none", "add", "multiply"]', else: '`reduce` must be none, add or multiply, got {reduce}'}
  - {that: reduce == "none" or not is_complex(T), lacks: true, else: complex arithmetic is not emulated}
  - that: >-
      prod(picked) == 0 or max(len(picked), 1) == max(len(sizes), 1)
      and all(i == axis or picked[i] <= sizes[i] for i in len(sizes))
    else: '`index` of shape {picked} does not fit `self` of shape {sizes}'
  - {that: 'within(index, [size])', else: 'each of `index` must be from 0 to below {size}'}
outputs:
  out: {is: 'T[*sizes]', may_alias: [self]}
reference: crate::reference::aten::indexing::scatter_value
cpu: crate::cpu::aten::scatter::scatter_value
aclnn:
  - name: aclnnScatterValue
    header: aclnnop/aclnn_scatter.h
    source: ops-nn/index/scatter_elements_v2/op_api/aclnn_scatter.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    params:
      self: tensor
      dim: int64
      index: tensor
      value: scalar
      reduce: {is: int64, map: {none: 0, add: 1, multiply: 2}}
      out: tensor
    types: {self: [floats, integers, bool, complex]}
    strided: [out]
    require:
      - that: numel(index) == 0 or rank(index) == rank(self)
        on: [A2, A3]
        else: 'a tensor with no axes does not go with one that has an axis'
samples:
  sizes:
    - {sizes: [3, 20], dim: 1, picked: [2, 9]}
    - {sizes: [24, 3, 2], dim: 0, picked: [4, 3, 2]}
    - {sizes: [], dim: -1, picked: []}
    - {sizes: [4, 3], dim: 0, picked: [0, 3]}
  vary: {reduce: [none, add, multiply], value: [3, 1.5]}
  fill: {index: 'integers(0, size - 1)'}
  refused: [{set: {picked: [4, 2]}, says: does not fit}]
