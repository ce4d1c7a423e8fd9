format: 2
name: tril_
rust: tril_in_place
doc: Zeroes each matrix above the diagonal that starts at column `diagonal`.
types: {T: [floats, integers, bool, wide_unsigned, float8s, complex]}
args:
  self: mut T[*sizes]
  diagonal: int = 0
require:
  - {that: len(sizes) >= 2, else: '`self` must have at least two axes, got {sizes}'}
outputs:
  self: {compare: exact}
reference: crate::cpu::aten::movement::tril_in_place
aclnn:
  - name: aclnnInplaceTril
    header: aclnnop/aclnn_tril.h
    source: ops-math/conversion/tril/op_api/aclnn_tril.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, diagonal: int64}
    types:
      self: {all: [floats, integers, bool, wide_unsigned], 950: [c64]}
    formats: same
    strided: [self]
samples:
  sizes: [{sizes: [2, 4, 6]}, {sizes: [7, 3]}]
  vary: {diagonal: [0, 2, -1, 9, -9]}
  refused: [{set: {sizes: [3]}, says: at least two axes}]
