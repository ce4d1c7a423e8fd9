format: 2
name: argsort
doc: The indices that put the elements in order along an axis. NaN is the greatest.
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args:
  self: T[*sizes]
  dim: int = -1
  descending: bool = false
let:
  axis: wrap(dim, rank(self))
outputs:
  out: {is: 'i64[*sizes]', compare: exact, ties: {in: self, axis: dim}}
reference: crate::reference::aten::sorting::argsort
cpu: crate::cpu::aten::sorting::argsort
aclnn:
  - name: aclnnArgsort
    header: aclnnop/aclnn_argsort.h
    source: ops-math/math/sort/op_api/aclnn_argsort.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, dim: int64, descending: bool, out: tensor}
    types: {self: {all: [floats, not f64, integers], 950: [wide_unsigned]}}
    formats: plain
    strided: [out]
    require:
      - {that: 'T != bf16 or rank(self) == 0 or sizes[axis] != 1', on: [A2, A3], else: an axis of bf16 must not have size 1}
samples:
  sizes:
    - {sizes: [3, 4, 37], dim: -1}
    - {sizes: [5, 6, 4], dim: 1}
    - {sizes: [], dim: 0}
    - {sizes: [0, 3], dim: 1}
  vary: {descending: [false, true]}
  refused: [{set: {dim: 3}, says: out of range}]
