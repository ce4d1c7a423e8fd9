format: 2
name: fill_
overload: Tensor
rust: fill_tensor_in_place
doc: |
  Sets every element to the one of `value`.

  NaN and infinities have no defined value as integers.
types:
  T: &any [floats, integers, bool, wide_unsigned, float8s, complex]
  U: *any
args:
  self: mut T[*sizes]
  value: U[] | [1]
outputs:
  self: {compare: exact}
reference: crate::reference::aten::creation::fill_tensor_in_place
cpu: crate::cpu::aten::creation::fill_tensor_in_place
aclnn:
  - name: aclnnInplaceFillTensor
    header: aclnnop/aclnn_fill_tensor.h
    source: ops-math/conversion/fill/op_api/aclnn_fill_tensor.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, value: tensor}
    types: {self: [floats, integers, bool, complex]}
    strided: [self]
samples:
  sizes: [{sizes: [3, 37]}, {sizes: []}]
