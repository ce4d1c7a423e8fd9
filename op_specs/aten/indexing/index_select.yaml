format: 2
name: index_select
doc: The slices of `self` along `dim` that `index` names.
types:
  T: [floats, integers, bool, wide_unsigned, float8s, complex]
  I: [i64, i32]
args:
  self: {is: 'T[*sizes]', strided: true}
  dim: int
  index: I[*count{0..1}]
let:
  axis: wrap(dim, len(sizes))
  size: if len(sizes) == 0 then 1 else sizes[axis]
  picked: if len(sizes) == 0 then sizes else replace(sizes, axis, prod(count))
require:
  - {that: len(sizes) > 0 or prod(count) == 1, else: '`index` must have one element where `self` has no axes'}
  - {that: 'within(index, [size])', else: 'each of `index` must be from 0 to below {size}'}
outputs:
  out: {is: 'T[*picked]', compare: exact}
reference: crate::cpu::aten::gather::index_select
aclnn:
  - name: aclnnIndexSelect
    header: aclnnop/aclnn_index_select.h
    source: ops-nn/index/gather_v2/op_api/aclnn_index_select.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, dim: int64, index: tensor, out: tensor}
    types:
      self: [floats, integers, bool, wide_unsigned, complex]
      index: [i32, i64]
    formats: plain
    strided: [out]
    idle: numel(self) == 0 or numel(index) == 0
    # What it checks even of an idle call. An `axis` out of range is refused as it is worked out.
    require:
      - {that: dtype(out) == T, else: '`out` must have dtype {T}, got {dtype(out)}'}
      - {that: axis >= 0 and rank(index) <= 1, else: '`index` must have at most one axis, got {index}'}
samples:
  sizes:
    - {sizes: [7, 5], dim: 0, count: [9]}
    - {sizes: [2, 6, 3], dim: -2, count: [4]}
    - {sizes: [3, 4], dim: 1, count: []}
    - {sizes: [], dim: 0, count: [1]}
    - {sizes: [4, 3], dim: 0, count: [0]}
  fill: {index: 'integers(0, size - 1)'}
  refused: [{set: {dim: 2}, says: out of range}]
