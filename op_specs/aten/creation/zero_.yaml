format: 2
name: zero_
rust: zero_in_place
doc: Sets every element to 0.
types: {T: [floats, integers, bool, wide_unsigned, float8s, complex, int4]}
args:
  self: mut T[*sizes]
outputs:
  self: {compare: exact}
reference: crate::reference::aten::creation::zero_in_place
cpu: crate::cpu::aten::creation::zero_in_place
aclnn:
  - name: aclnnInplaceZero
    header: aclnnop/aclnn_zero.h
    source: ops-math/math/zero_op/op_api/aclnn_zero.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    params: {self: tensor}
    types:
      self: {all: [floats, integers, bool, u16, complex], 950: [float8s]}
    strided: [self]
samples:
  sizes: [{sizes: [3, 37]}, {sizes: []}, {sizes: [0, 2]}]
