format: 2
name: random_
overload: from
rust: random_in_place
doc: |
  Draws each element evenly from the whole numbers from `from` to below `to`.

  The numbers depend on `seed` and `offset` alone. Hardware draws other ones than the host and the emulator.
types: {T: [floats, integers, bool, wide_unsigned, float8s, complex]}
args:
  self: mut T[*sizes]
  from: int
  to: int
keywords: {seed: int = 0, offset: int = 0}
require:
  - {that: from < to, else: 'the range from {from} to {to} is empty'}
outputs:
  self: {compare: opaque}
reference: crate::reference::aten::random::random_in_place
aclnn:
  - name: aclnnInplaceRandom
    header: aclnnop/aclnn_random.h
    source: ops-math/random/dsa_random_uniform/op_host/op_api/aclnn_random.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, from: int64, to: int64, seed: int64, offset: int64}
    types: {self: {all: [floats, integers, bool], A2|A3|950 before 9.2: [complex]}}
    strided: [self]
samples:
  sizes: [{sizes: [3, 37], from: 0, to: 2, seed: 7}, {sizes: [], from: 0, to: 1}]
  refused: [{set: {to: 0}, says: is empty}]
