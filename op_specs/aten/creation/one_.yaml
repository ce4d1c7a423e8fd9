format: 2
name: one_
rust: one_in_place
doc: Sets every element to 1.
types: {T: [floats, integers, bool, wide_unsigned, float8s, complex, int4]}
args:
  self: mut T[*sizes]
outputs:
  self: {compare: exact}
reference: crate::reference::aten::creation::one_in_place
cpu: crate::cpu::aten::creation::one_in_place
aclnn:
  - name: aclnnInplaceOne
    header: aclnnop/aclnn_ones.h
    source: ops-math/math/ones_like/op_api/aclnn_ones.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    params: {self: tensor}
    types:
      self: [floats, integers, bool]
    strided: [self]
samples:
  sizes: [{sizes: [3, 37]}, {sizes: []}, {sizes: [0, 2]}]
