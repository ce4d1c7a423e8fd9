format: 2
name: topk
doc: The `k` greatest or least elements along an axis, and where each was. NaN is the greatest.
types: {T: [floats, integers, wide_unsigned, float8s]}
args:
  self: T[*sizes]
  k: int
  dim: int = -1
  largest: bool = true
  sorted: {is: bool = true, doc: 'The most extreme comes first. On the host it always does.'}
let:
  axis: wrap(dim, rank(self))
  size: if rank(self) == 0 then 1 else sizes[axis]
  picked: if rank(self) == 0 then sizes else replace(sizes, axis, k)
require:
  - {that: k >= 0 and k <= size, else: '`k` must be from 0 to {size}, got {k}'}
  - {that: rank(self) > 0 or k == 1, else: '`k` must be 1 where `self` has no axes'}
outputs:
  values: {is: 'T[*picked]', compare: exact}
  indices: {is: 'i64[*picked]', compare: exact, ties: {in: self, axis: dim}}
reference: crate::reference::aten::sorting::topk
cpu: crate::cpu::aten::sorting::topk
aclnn:
  - name: aclnnTopk
    header: aclnnop/aclnn_topk.h
    source: ops-nn/index/gather_elements/op_api/aclnn_topk.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, k: int64, dim: int64, largest: bool, sorted: bool, values: tensor, indices: tensor}
    types: {self: {all: [floats, integers], 950: [wide_unsigned]}}
    reshapes: [values, indices]
    strided: [values, indices]
    idle: numel(self) == 0 or numel(values) == 0 or numel(indices) == 0
    # What it checks even of an idle call.
    require:
      - {that: k >= 0 and k <= size, else: '`k` must be from 0 to {size}, got {k}'}
      - {that: dtype(values) == T and dtype(indices) == i64, else: 'the outputs must be {T} and i64, got {values} and {indices}'}
  # From its manual page, so `since` is unverified. The page lists only the 950, but torch_npu calls it on every chip.
  - name: aclnnTopkV2
    extends: aclnnTopk
    since: 9.2.0
    params: {sorted: same, sort_policy: {is: int64 = 0, any: true}}
samples:
  sizes:
    - {sizes: [3, 4, 37], k: 5, dim: -1}
    - {sizes: [5, 6, 4], k: 6, dim: 1}
    - {sizes: [9, 2], k: 1, dim: 0}
    - {sizes: [], k: 1, dim: 0}
    - {sizes: [2, 3], k: 0, dim: 1}
  vary: {largest: [true, false]}
  refused: [{set: {k: 38}, says: from 0 to 37}]
