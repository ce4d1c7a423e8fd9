format: 2
name: sort
overload: stable
rust: sort
doc: The elements in order along an axis, and where each was. NaN is the greatest.
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args:
  self: T[*sizes]
keywords:
  stable: {is: bool = false, doc: 'Equal elements keep their order. On the host they always do.'}
  dim: int = -1
  descending: bool = false
let:
  axis: wrap(dim, rank(self))
outputs:
  values: {is: 'T[*sizes]', compare: exact}
  indices: {is: 'i64[*sizes]', compare: exact, ties: {in: self, axis: dim}}
reference: crate::reference::aten::sorting::sort
cpu: crate::cpu::aten::sorting::sort
aclnn:
  - name: aclnnSort
    header: aclnnop/aclnn_sort.h
    source: ops-math/math/sort/op_api/aclnn_sort.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, stable: bool, dim: int64, descending: bool, values: tensor, indices: tensor}
    types:
      self: {all: [floats, not f64, integers], A2|A3: [bool], 950: [wide_unsigned], 950 since 9.0: [bool]}
      values: {all: [floats, not f64, integers], A2|A3: [f64, bool], 950: [wide_unsigned], 950 since 9.0: [bool]}
    casts: {values: any}
    strided: [values, indices]
samples:
  sizes:
    - {sizes: [3, 4, 37], dim: -1}
    - {sizes: [5, 6, 4], dim: 1}
    - {sizes: [], dim: 0}
    - {sizes: [0, 3], dim: 1}
  vary: {stable: [false, true], descending: [false, true]}
  refused: [{set: {dim: 3}, says: out of range}]
