format: 2
doc: Whether `self` is less than `other`.
types: {T: &real [u8, i64, f16, f32], U: *real}
args:
  self: T[...]
  other: U[...]
elementwise:
  function: crate::elementwise::below
  promotion: always_bool
  aclnn: {custom_package: true}
  forms:
    below.Tensor: aclnnBelowTensor
    below.Scalar: {scalars: [other], aclnn: aclnnBelowScalar}
    below_.Scalar: {scalars: [other], aclnn: aclnnInplaceBelowScalar}
