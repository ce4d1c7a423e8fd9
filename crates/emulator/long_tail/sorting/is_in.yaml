format: 2
doc: Whether each value equals a number, or with `invert` whether it does not.
types: {T: &any [floats, integers], U: *any}
args: {self: 'T[...]', candidate: 'U[...]'}
keywords: {assume_unique: bool = false, invert: bool = false}
elementwise:
  function: (self == candidate) != invert
  promotion: always_bool
  aclnn:
    source: ops-math/math/equal/op_api/aclnn_isin_tensor_scalar.cpp
    strided: [out]
  forms:
    isin.Tensor_Scalar: {scalars: [candidate], aclnn: aclnnIsInTensorScalar}
