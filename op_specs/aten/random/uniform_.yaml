format: 2
name: uniform_
rust: uniform_in_place
doc: |
  Draws each element evenly from `from` to below `to`.

  The numbers depend on `seed` and `offset` alone. Hardware draws other ones than the host and the emulator.
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args:
  self: mut T[*sizes]
  from: float = 0.0
  to: float = 1.0
keywords: {seed: int = 0, offset: int = 0}
require:
  - {that: from <= to, else: 'the range from {from} to {to} is empty'}
outputs:
  self: {compare: opaque}
reference: crate::reference::aten::random::uniform_in_place
aclnn:
  - name: aclnnInplaceUniform
    header: aclnnop/aclnn_uniform.h
    source: ops-math/random/dsa_random_uniform/op_host/op_api/aclnn_uniform.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, from: double, to: double, seed: uint64, offset: uint64}
    types: {self: [floats, integers]}
    strided: [self]
samples:
  sizes: [{sizes: [3, 37], from: 1.0, to: 9.0, seed: 7}, {sizes: []}]
  refused: [{set: {to: 0.5}, says: is empty}]
