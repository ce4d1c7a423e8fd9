format: 2
name: index_fill
overload: int_Scalar
rust: index_fill
doc: |
  `self`, with the slices along `dim` that `index` names set to `value`.

  A negative index counts from the end. One out of range is refused, though CANN's manual has it skipped.
types:
  T: [floats, integers, bool, wide_unsigned, float8s, complex]
  I: [i64, i32]
args:
  self: {is: 'T[*sizes]', strided: true}
  dim: int
  index: I[*count]
  value: scalar
let:
  axis: wrap(dim, len(sizes))
  size: if len(sizes) == 0 then 1 else sizes[axis]
require:
  - that: numel(index) == 0 or min(index) >= -size and max(index) < size
    else: 'each of `index` must be from {-size} to below {size}'
outputs:
  out: {is: 'T[*sizes]', compare: exact, may_alias: [self]}
reference: crate::cpu::aten::scatter::index_fill
aclnn:
  - name: aclnnIndexFill
    header: aclnnop/aclnn_index_fill.h
    source: ops-nn/index/index_fill_d/op_api/aclnn_index_fill.cpp
    library: nn
    since: '8.5'
    inherit: true
    params: {self: tensor, dim: int64, index: tensor, value: scalar, out: tensor}
    types:
      self: {all: [floats, not f64, i32, i64, bool], 950 since 9.1: [f64, i16, i8, u8]}
    strided: [out]
    idle: numel(self) == 0
    require:
      - {that: dtype(out) == T, else: '`out` must have dtype {T}, got {dtype(out)}'}
samples:
  sizes:
    - {sizes: [3, 9, 4], dim: 1, count: [4]}
    - {sizes: [4, 5], dim: -1, count: []}
    - {sizes: [], dim: 0, count: [1]}
    - {sizes: [4, 3], dim: 0, count: [0]}
  vary: {value: [3, 2.5]}
  fill: {index: 'integers(-size, size - 1)'}
  refused: [{set: {dim: 3}, says: out of range}]
