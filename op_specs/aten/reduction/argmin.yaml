format: 2
name: argmin
doc: The index of the first least element along an axis, or of the first NaN.
types: {T: [floats, integers, wide_unsigned, float8s]}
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
  out: {is: 'i64[*reduced]', compare: exact, ties: {in: self, axis: dim}}
reference: crate::reference::aten::reduction::argmin
cpu: crate::cpu::aten::reduction::argmin
aclnn:
  - name: aclnnArgMin
    header: aclnnop/aclnn_argmin.h
    source: ops-math/math/arg_min/op_api/aclnn_argmin.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, dim: int64, keepdim: bool, out: tensor}
    types: {self: [floats, integers], out: [i32, i64]}
    formats: plain
    idle: numel(self) == 0 and sizes[axis] > 0
    casts: {out: any}
    reshapes: [out]
    strided: [out]
samples:
  sizes:
    - {sizes: [3, 4, 37], dim: -1}
    - {sizes: [5, 6, 4], dim: 1}
    - {sizes: [], dim: 0}
    - {sizes: [0, 3], dim: 1}
  vary: {keepdim: [false, true]}
  refused: [{set: {dim: 3}, says: out of range}, {set: {sizes: [3, 0]}, says: empty axis}]
