format: 2
name: randperm
doc: |
  The numbers from 0 to below `n`, in a random order.

  The numbers depend on `seed` and `offset` alone. Hardware draws other ones than the host and the emulator.
args: {n: int}
keywords: {dtype: dtype = i64, seed: int = 0, offset: int = 0}
require:
  - {that: n >= 0, else: '`n` must not be negative, got {n}'}
outputs:
  out: {is: 'dtype[n]', compare: opaque}
reference: crate::reference::aten::random::randperm
aclnn:
  - name: aclnnRandperm
    header: aclnnop/aclnn_randperm.h
    source: ops-math/random/stateless_randperm/op_api/aclnn_randperm.cpp
    library: math
    since: 8.1.RC1
    params: {n: int64, seed: int64, offset: int64, out: tensor}
    omits: [dtype]
    types:
      out: {all: [floats, not bf16, integers], A2|A3|950 since 9.0: [bf16]}
    strided: [out]
    require:
      - {that: 'shape(out) == [n]', else: '`out` must have shape {[n]}, got {out}'}
samples:
  sizes: [{n: 37, seed: 7}, {n: 0}]
  vary: {dtype: [i64, i32, f32, bf16]}
  refused: [{set: {n: -1}, says: not be negative}]
