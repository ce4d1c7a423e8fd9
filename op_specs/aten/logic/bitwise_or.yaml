format: 2
doc: '`self | other`.'
types:
  T: &any [integers, bool, wide_unsigned]
  U: *any
args:
  self: T[...]
  other: U[...]
require:
  - {that: not is_float(common), else: '`other` must be whole, got {other}'}
elementwise:
  function: crate::reference::aten::logic::bitwise_or
  cpu: crate::cpu::aten::logic::bitwise_or
  aclnn:
    header: aclnnop/aclnn_bitwise_or_tensor.h
    source: ops-math/math/bitwise_or/op_api/aclnn_bitwise_or_tensor.cpp
    library: math
    since: 8.1.RC1
    types: {T|U: [integers, bool, wide_unsigned]}
    casts: [out]
    strided: [out]
  forms:
    bitwise_or.Tensor: {rust: bitwise_or, aclnn: aclnnBitwiseOrTensor}
    bitwise_or.Scalar:
      scalars: [other]
      aclnn:
        name: aclnnBitwiseOrScalar
        header: aclnnop/aclnn_bitwise_or_scalar.h
        source: ops-math/math/bitwise_or/op_api/aclnn_bitwise_or_scalar.cpp
        types: {T: {all: [integers, bool, u16], 950 since 9.1: [u32, u64]}}
    bitwise_or_.Tensor: {rust: bitwise_or_in_place, aclnn: aclnnInplaceBitwiseOrTensor}
    bitwise_or_.Scalar:
      scalars: [other]
      aclnn:
        name: aclnnInplaceBitwiseOrScalar
        header: aclnnop/aclnn_bitwise_or_scalar.h
        source: ops-math/math/bitwise_or/op_api/aclnn_bitwise_or_scalar.cpp
        types: {T: {all: [integers, bool, u16], 950 since 9.1: [u32, u64]}}
samples:
  vary: {other: [6, 1, true]}
