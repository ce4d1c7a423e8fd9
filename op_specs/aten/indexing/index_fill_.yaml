format: 2
name: index_fill_
overload: int_Scalar
rust: index_fill_in_place
doc: |
  Sets the slices along `dim` that `index` names to `value`.

  A negative index counts from the end. One out of range is refused, though CANN's manual has it skipped.
types:
  T: [floats, integers, bool, wide_unsigned, float8s, complex]
  I: [i64, i32]
args:
  self: mut T[*sizes]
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
  self: {compare: exact}
reference: crate::cpu::aten::scatter::index_fill_in_place
aclnn:
  - name: aclnnInplaceIndexFill
    header: aclnnop/aclnn_index_fill.h
    source: ops-nn/index/index_fill_d/op_api/aclnn_index_fill.cpp
    library: nn
    since: '8.5'
    inherit: true
    params: {self: tensor, dim: int64, index: tensor, value: scalar}
    types:
      self: {all: [floats, not f64, i32, i64, bool], 950 since 9.1: [f64, i16, i8, u8]}
    strided: [self]
    idle: numel(self) == 0
samples:
  sizes:
    - {sizes: [3, 9, 4], dim: 1, count: [4]}
    - {sizes: [4, 5], dim: -1, count: []}
    - {sizes: [], dim: 0, count: [1]}
    - {sizes: [4, 3], dim: 0, count: [0]}
  vary: {value: [3, 2.5]}
  fill: {index: 'integers(-size, size - 1)'}
  refused: [{set: {dim: 3}, says: out of range}]
