format: 2
doc: What `floor_divide` leaves, which has the sign of `other`.
types:
  T: &any [floats, integers, bool, wide_unsigned, float8s]
  U: *any
args:
  self: T[...]
  other: U[...]
elementwise:
  function: crate::reference::aten::arithmetic::remainder
  cpu: crate::cpu::aten::arithmetic::remainder
  aclnn:
    header: aclnnop/aclnn_remainder.h
    source: ops-math/math/floor_mod/op_api/aclnn_remainder.cpp
    library: math
    since: 8.1.RC1
    types:
      T|U: [floats, integers, bool]
      common: [floats, i32, i64]
    casts: [out]
    strided: [out]
  forms:
    remainder.Tensor: {rust: remainder, aclnn: aclnnRemainderTensorTensor}
    remainder.Scalar: {scalars: [other], aclnn: aclnnRemainderTensorScalar}
    remainder_.Tensor: {rust: remainder_in_place, aclnn: aclnnInplaceRemainderTensorTensor}
    remainder_.Scalar: {scalars: [other], aclnn: aclnnInplaceRemainderTensorScalar}
samples:
  vary: {other: [2, -3, 0.5]}
  fill: {other: 'uniform(1, 5)'}
