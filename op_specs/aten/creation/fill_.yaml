format: 2
name: fill_
overload: Scalar
rust: fill_in_place
doc: Sets every element to `value`.
types: {T: [floats, integers, bool, wide_unsigned, float8s, complex, int4]}
args:
  self: mut T[*sizes]
  value: scalar
outputs:
  self: {compare: exact}
reference: crate::reference::aten::creation::fill_in_place
cpu: crate::cpu::aten::creation::fill_in_place
aclnn:
  - name: aclnnInplaceFillScalar
    header: aclnnop/aclnn_fill_scalar.h
    source: ops-math/conversion/fill/op_api/aclnn_fill_scalar.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, value: scalar}
    types:
      self: {all: [floats, integers, bool, complex], since 9.1: [wide_unsigned]}
    strided: [self]
samples:
  sizes: [{sizes: [3, 37]}, {sizes: []}, {sizes: [0, 2]}]
  vary: {value: [3, 2.7, true]}
