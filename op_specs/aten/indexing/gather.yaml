format: 2
name: gather
doc: |
  For each element of `index`, the one of `self` at the same place, but with that index along `dim`.

  As in CANN, a negative index counts from the end. PyTorch refuses one.
types:
  T: [floats, integers, bool, wide_unsigned, float8s, complex]
  I: [i64, i32]
args:
  self: {is: 'T[*sizes]', strided: true}
  dim: int
  index: I[*picked]
let:
  axis: wrap(dim, len(sizes))
  size: if len(sizes) == 0 then 1 else sizes[axis]
require:
  - &one_rank
    that: max(len(picked), 1) == max(len(sizes), 1)
    else: '`index` must have the rank of `self`, {len(sizes)}, got {picked}'
  - that: prod(picked) == 0 or size > 0 and all(i == axis or picked[i] <= sizes[i] for i in len(sizes))
    else: '`index` of shape {picked} does not fit `self` of shape {sizes}'
  - that: numel(index) == 0 or min(index) >= -size and max(index) < size
    else: 'each of `index` must be from {-size} to below {size}'
outputs:
  out: {is: 'T[*picked]', compare: exact}
reference: crate::cpu::aten::gather::gather
aclnn:
  - name: aclnnGather
    header: aclnnop/aclnn_gather.h
    source: ops-nn/index/gather_elements_v2/op_host/op_api/aclnn_gather.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, dim: int64, index: tensor, out: tensor}
    types:
      self: {all: [floats, integers, bool, wide_unsigned], 950 since 9.0: [float8s]}
    strided: [out]
    idle: numel(index) == 0
    require:
      - *one_rank
      - {that: dtype(out) == T, else: '`out` must have dtype {T}, got {dtype(out)}'}
      - {that: axis >= 0 and shape(out) == picked, else: '`out` must have shape {picked}, got {out}'}
samples:
  sizes:
    - {sizes: [3, 7, 5], dim: 1, picked: [2, 9, 5]}
    - {sizes: [4, 6], dim: -1, picked: [4, 1]}
    - {sizes: [], dim: 0, picked: [3]}
    - {sizes: [4], dim: 0, picked: []}
  fill: {index: 'integers(0, size - 1)'}
  refused: [{set: {picked: [4, 9, 5]}, says: does not fit}]
