format: 2
name: any
overload: dims
rust: any
doc: Whether an element is not zero, over some axes or over all. An empty `dim` means all, as in CANN; in PyTorch it means none.
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args:
  self: T[*sizes]
  dim: {is: 'int[]?', doc: 'The axes. None, or an empty list, means all.'}
  keepdim: bool = false
let:
  axes: dim ?? []
  result: if T == u8 then u8 else bool
require:
  - {that: 'distinct_axes(axes, rank(self))', else: '`dim` must name each axis once, got {axes}'}
outputs:
  out: result[*reduce(sizes, axes, keepdim)]
reference: crate::reference::aten::reduction::any
cpu: crate::cpu::aten::reduction::any
aclnn:
  - name: aclnnAny
    header: aclnnop/aclnn_any.h
    source: ops-math/math/reduce_any/op_api/aclnn_any.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, dim: 'int[] = axes', keepdim: bool, out: tensor}
    types: {self: [floats, integers, bool], out: [bool, u8]}
    casts: {out: any}
    reshapes: [out]
    strided: [out]
samples:
  sizes:
    - {sizes: [5, 7, 2], dim: [-1]}
    - {sizes: [2, 9, 2], dim: [0, 2]}
    - {sizes: [6, 7], dim: none}
    - {sizes: [], dim: [0]}
    - {sizes: [0, 3], dim: [0]}
  vary: {keepdim: [false, true]}
  fill: {self: 'integers(0, 1)'}
  refused: [{set: {dim: [2, -1]}, says: each axis once}]
