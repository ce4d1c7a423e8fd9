format: 2
name: amin
doc: The least element over some axes, or over all. It is NaN if any is.
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args:
  self: T[*sizes]
  dim: {is: 'int[] = []', doc: 'The axes. An empty list means all.'}
  keepdim: bool = false
let:
  reduced: reduce(sizes, dim, keepdim)
  has_elements: numel(self) > 0 or all(sizes[wrap(dim[i], rank(self))] > 0 for i in len(dim))
require:
  - {that: 'distinct_axes(dim, rank(self))', else: '`dim` must name each axis once, got {dim}'}
  - {that: has_elements and (numel(self) > 0 or len(dim) > 0), else: 'an empty axis of {self} has no least element'}
outputs:
  out: {is: 'T[*reduced]', compare: exact}
reference: crate::reference::aten::reduction::amin
cpu: crate::cpu::aten::reduction::amin
aclnn:
  - name: aclnnMin
    header: aclnnop/aclnn_min.h
    source: ops-math/math/reduce_min/op_api/aclnn_min.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    when: len(dim) == 0 and not keepdim
    params: {self: tensor, out: tensor}
    omits: [dim]
    types: {self|out: [floats, integers, bool]}
    casts: {out: any}
    reshapes: [out]
    strided: [out]
    idle: numel(self) == 0 or numel(out) == 0
  - name: aclnnAmin
    header: aclnnop/aclnn_amin.h
    source: ops-math/math/reduce_min/op_api/aclnn_amin.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, dim: 'int[]', keepdim: bool, out: tensor}
    types: {self: [floats, integers, bool]}
    strided: [out]
    idle: numel(self) == 0 and len(dim) == 0 and dtype(out) == dtype(self) and shape(out) == reduced
samples:
  sizes:
    - {sizes: [3, 4, 37], dim: [-1]}
    - {sizes: [5, 3, 4], dim: [0, 2]}
    - {sizes: [6, 7], dim: []}
    - {sizes: [], dim: [0]}
    - {sizes: [0, 3], dim: [1]}
  vary: {keepdim: [false, true]}
  refused: [{set: {dim: [2, -1]}, says: each axis once}, {set: {sizes: [3, 0]}, says: empty axis}]
