format: 2
name: index_fill_listed_
rust: index_fill_listed_in_place
doc: As `index_fill_`, with the indices in a list on the host.
types: {T: [floats, integers, bool, wide_unsigned, float8s, complex]}
args:
  self: mut T[*sizes]
  dim: int
  index: int[]
  value: scalar
let:
  axis: wrap(dim, len(sizes))
  size: if len(sizes) == 0 then 1 else sizes[axis]
require:
  - that: len(index) == 0 or min(index) >= -size and max(index) < size
    else: 'each of `index` must be from {-size} to below {size}'
outputs:
  self: {compare: exact}
reference: crate::cpu::aten::scatter::index_fill_listed_in_place
aclnn:
  - name: aclnnInplaceIndexFillTensor
    header: aclnnop/aclnn_index_fill_tensor.h
    source: ops-nn/index/index_fill_d/op_api/aclnn_index_fill_tensor.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, dim: int64, index: 'int[]', value: scalar}
    types:
      self: {all: [floats, not f64, i32, i64, bool], 950 since 9.1: [f64, i16, i8, u8]}
    strided: [self]
    idle: numel(self) == 0
samples:
  sizes:
    - {sizes: [3, 9, 4], dim: 1, index: [7, -9, 2]}
    - {sizes: [], dim: 0, index: [0]}
    - {sizes: [4, 3], dim: 0, index: []}
  vary: {value: [3, 2.5]}
  refused: [{set: {index: [9]}, says: from -9 to below 9}]
