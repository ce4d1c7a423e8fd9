format: 2
name: min
overload: dim
doc: The first least element along an axis, or the first NaN, and its index.
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args:
  self: T[*sizes]
  dim: int
  keepdim: bool = false
let:
  axis: wrap(dim, rank(self))
  reduced: reduce(sizes, [dim], keepdim)
require:
  - {that: 'rank(self) == 0 or sizes[axis] > 0', else: 'an empty axis of {self} has no least element'}
outputs:
  values: {is: 'T[*reduced]', compare: exact}
  indices: {is: 'i64[*reduced]', compare: exact, ties: {in: self, axis: dim}}
reference: crate::reference::aten::reduction::min_dim
cpu: crate::cpu::aten::reduction::min_dim
aclnn:
  - name: aclnnMinDim
    header: aclnnop/aclnn_min_dim.h
    source: ops-math/math/arg_min_with_value/op_api/aclnn_min_dim.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, dim: int64, keepdim: bool, out: tensor = values, indices: tensor}
    types: {self: {all: [floats, not f64, i64, bool], 950: [i32]}}
    casts: {indices: any}
    reshapes: [out, indices]
    strided: [out, indices]
    idle: numel(self) == 0 and axis >= 0 and dtype(out) == T
samples:
  sizes:
    - {sizes: [3, 4, 37], dim: -1}
    - {sizes: [5, 6, 4], dim: 1}
    - {sizes: [], dim: 0}
    - {sizes: [0, 3], dim: 1}
  vary: {keepdim: [false, true]}
  refused: [{set: {dim: 3}, says: out of range}, {set: {sizes: [3, 0]}, says: empty axis}]
