format: 2
name: normal_
rust: normal_in_place
doc: |
  Draws each element from a normal distribution.

  The numbers depend on `seed` and `offset` alone. Hardware draws other ones than the host and the emulator.
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args:
  self: mut T[*sizes]
  mean: float = 0.0
  std: float = 1.0
keywords: {seed: int = 0, offset: int = 0}
require:
  - {that: std >= 0, else: '`std` must not be negative, got {std}'}
outputs:
  self: {compare: opaque}
reference: crate::reference::aten::random::normal_in_place
aclnn:
  - name: aclnnInplaceNormal
    header: aclnnop/aclnn_normal.h
    source: ops-math/random/dsa_random_normal/op_host/op_api/aclnn_normal.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, mean: float, std: float, seed: int64, offset: int64}
    types: {self: [floats, integers, bool]}
    strided: [self]
samples:
  sizes: [{sizes: [3, 37], mean: 3.0, std: 2.0, seed: 7}, {sizes: []}]
  refused: [{set: {std: -1.0}, says: not be negative}]
