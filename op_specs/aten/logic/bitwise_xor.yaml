format: 2
doc: '`self ^ other`.'
types:
  T: &any [integers, bool, wide_unsigned]
  U: *any
args:
  self: T[...]
  other: U[...]
require:
  - {that: not is_float(common), else: '`other` must be whole, got {other}'}
elementwise:
  function: crate::reference::aten::logic::bitwise_xor
  cpu: crate::cpu::aten::logic::bitwise_xor
  aclnn:
    header: aclnnop/aclnn_bitwise_xor_tensor.h
    source: ops-math/math/bitwise_xor/op_api/aclnn_bitwise_xor_tensor.cpp
    library: math
    since: 8.1.RC1
    types: {T|U: {all: [integers, bool], 950 since 9.1: [wide_unsigned]}}
    casts: [out]
    strided: [out]
  forms:
    bitwise_xor.Tensor: {rust: bitwise_xor, aclnn: aclnnBitwiseXorTensor}
    bitwise_xor.Scalar:
      scalars: [other]
      aclnn:
        name: aclnnBitwiseXorScalar
        header: aclnnop/aclnn_bitwise_xor_scalar.h
        source: ops-math/math/bitwise_xor/op_api/aclnn_bitwise_xor_scalar.cpp
    bitwise_xor_.Tensor: {rust: bitwise_xor_in_place, aclnn: aclnnInplaceBitwiseXorTensor}
    bitwise_xor_.Scalar:
      scalars: [other]
      aclnn:
        name: aclnnInplaceBitwiseXorScalar
        header: aclnnop/aclnn_bitwise_xor_scalar.h
        source: ops-math/math/bitwise_xor/op_api/aclnn_bitwise_xor_scalar.cpp
samples:
  vary: {other: [6, 1, true]}
