format: 2
name: gather_v2
doc: |
  The slices of `self` along `dim` that `index` names. The axes of `index` take the place of `dim`.

  A negative index counts from the end. An `index` with no axes counts as a list of one.
types:
  T: [floats, integers, bool, wide_unsigned, float8s, complex]
  I: [i64, i32]
args:
  self: {is: 'T[*sizes]', strided: true}
  dim: int
  index: I[*count]
let:
  axis: wrap(dim, len(sizes))
  size: if len(sizes) == 0 then 1 else sizes[axis]
  listed: if len(count) == 0 then [1] else count
  picked: 'if len(sizes) == 0 then sizes else [*sizes[:axis], *listed, *sizes[axis + 1:]]'
require:
  - {that: len(sizes) > 0 or prod(count) == 1, else: '`index` must have one element where `self` has no axes'}
  - that: numel(index) == 0 or min(index) >= -size and max(index) < size
    else: 'each of `index` must be from {-size} to below {size}'
outputs:
  out: {is: 'T[*picked]', compare: exact}
reference: crate::cpu::aten::gather::gather_v2
aclnn:
  - name: aclnnGatherV2
    header: aclnnop/aclnn_gather_v2.h
    source: ops-nn/index/gather_v2/op_api/aclnn_gather_v2.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, dim: int64, index: tensor, out: tensor}
    types:
      self: {all: [floats, integers, bool, complex], 950: [u16]}
    strided: [out]
samples:
  sizes:
    - {sizes: [2, 7, 3], dim: 1, count: [4, 5]}
    - {sizes: [3, 4], dim: -1, count: []}
    - {sizes: [], dim: 0, count: [1]}
  fill: {index: 'integers(-size, size - 1)'}
  refused: [{set: {dim: 3}, says: out of range}]
