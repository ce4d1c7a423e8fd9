format: 2
name: npu_scatter_nd_update_
rust: scatter_nd_update
doc: |
  Writes slices of `updates` into `self` in place, as when new keys go into a KV cache.

  Each row of `indices` is a position along the leading axes of `self`. Where two are the same, the
  later wins on the CPU. A row that starts with -1 is padding, and its update is skipped. Only a 950
  with CANN 9.1 or later is known always to skip it, so on other NPUs a safe Rust call refuses it.
types:
  T: [f16, bf16, f32, f64, bool, u8, i8, i16, i32, i64, f8e4m3, f8e5m2]
  Index: [i32, i64]
args:
  self: mut T[*indexed{depth}, *slice]
  indices: Index[*batch{1..7}, depth]
  updates: T[*batch, *slice]
require:
  - that: depth >= 1 and depth <= rank(self)
    else: 'the last dimension of `indices` must be from 1 to the rank of `self`, {rank(self)}, got {depth}'
  - {that: 'within(indices, indexed, -1)', else: '`indices` holds a position that is out of range for {indexed}'}
outputs:
  self: {compare: exact}
idle: prod(batch) == 0
split: [slice]
reference: crate::reference::scatter_nd_update
cpu: crate::cpu::scatter_nd_update
aclnn:
  - name: aclnnScatterNdUpdate
    header: aclnnop/aclnn_scatter_nd_update.h
    source: ops-nn/index/scatter_nd_update
    since: 8.1.RC1
    library: nn
    chips: [A2, A3, 950]
    types:
      T:
        all: [f16, bf16, f32, bool, i8, i64]
        A2 since 9.0: [i16, i32]
        A3 since 9.0: [i16, i32]
        950 since 9.0: [f8e4m3, f8e5m2]
        950 since 9.1: [u8]
      Index: [i32, i64]
    params:
      self: T[*indexed{depth}, *slice]
      indices: Index[*batch{1..7}, depth]
      updates: T[*batch, *slice]
    strided: [self]
    require:
      - that: depth >= 1 and depth <= 7
        status: 561103
        else: 'the last dimension of `indices` must be from 1 to 7, got {depth}'
      - {that: 'within(indices, indexed, -1)', else: '`indices` holds a position that is out of range for {indexed}'}
      # One of the A2's kernels writes out of bounds, and the 950's were closed before 9.1.
      - that: within(indices, indexed)
        on: [A2, A3, 950 before 9.1]
        unreliable: true
        else: '`indices` holds -1, which not every kernel skips'
samples:
  sizes:
    - {indexed: [9], depth: 1, slice: [5], batch: [4]}
    - {indexed: [4, 5], depth: 2, slice: [], batch: [7]}
    - {indexed: [3, 4, 5], depth: 3, slice: [3, 7], batch: [2, 3]}
    - {indexed: [4, 16], depth: 2, slice: [8, 128], batch: [48]}
    - {indexed: [16], depth: 1, slice: [64], batch: [0]}
  fill:
    indices: positions(indexed)
  refused:
    - {set: {indexed: [], depth: 0}, says: last dimension of `indices`}
    - {set: {batch: []}, says: rank 2 to 8}
