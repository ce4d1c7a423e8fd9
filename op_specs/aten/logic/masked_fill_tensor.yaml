format: 2
name: masked_fill_
overload: Tensor
rust: masked_fill_tensor_in_place
doc: Sets `self` to `value` where `mask` holds.
types:
  T: &any [floats, integers, bool, wide_unsigned, float8s]
  U: *any
args:
  self: mut T[*sizes]
  mask: {is: '(bool)[*mask_sizes to sizes]', strided: true}
  value: U[]
reference:
  elementwise: crate::reference::aten::logic::masked_fill
  cpu: crate::cpu::aten::logic::masked_fill
  dtype: T
  scalar_dtype: T
aclnn:
  - name: aclnnInplaceMaskedFillTensor
    header: aclnnop/aclnn_masked_fill_tensor.h
    source: ops-math/conversion/masked_fill/op_api/aclnn_masked_fill_tensor.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, mask: tensor, value: tensor}
    types:
      T|U: [f32, f16, bf16, i32, i64, i8, bool]
    strided: [self]
samples:
  sizes: [{sizes: [3, 37], mask_sizes: [3, 37]}, {sizes: [2, 3, 5], mask_sizes: [3, 1]}]
  fill: {value: 'integers(0, 9)'}
