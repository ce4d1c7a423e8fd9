format: 2
name: std
overload: correction
# A module named `std` would hide the standard library under `use aten::*`.
rust: std_dev
doc: The standard deviation over some axes, or over all.
types: {T: [floats]}
args:
  self: T[*sizes]
  dim: {is: 'int[]?', doc: 'The axes. None, or an empty list, means all.'}
keywords:
  correction: {is: int = 1, doc: The sum of squares is divided by the count less this.}
  keepdim: bool = false
let:
  axes: dim ?? []
  reduced: reduce(sizes, axes, keepdim)
require:
  - {that: 'distinct_axes(axes, rank(self))', else: '`dim` must name each axis once, got {axes}'}
outputs:
  out: T[*reduced]
reference: crate::reference::aten::reduction::std
cpu: crate::cpu::aten::reduction::std
aclnn:
  - name: aclnnStd
    header: aclnnop/aclnn_std.h
    source: ops-math/math/reduce_std_v2/op_api/aclnn_std.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, dim: 'int[]?', correction: int64, keepdim: bool, out: tensor}
    types: {self|out: [floats, not f64]}
    casts: [out]
    strided: [out]
    reshapes: [out]
    require:
      - {that: len(axes) == 0 or shape(out) == reduced, else: '`out` must have shape {reduced}, got {out}'}
samples:
  sizes:
    - {sizes: [3, 4, 37], dim: [-1]}
    - {sizes: [5, 3, 4], dim: [0, 2]}
    - {sizes: [6, 7], dim: none}
    - {sizes: [], dim: [0]}
    - {sizes: [0, 3], dim: [0]}
  vary: {correction: [1, 0, 2], keepdim: [false, true]}
  fill: {self: 'normal(5, 1)'}
  refused: [{set: {dim: [2, -1]}, says: each axis once}]
