format: 2
doc: '`self & other`.'
types:
  T: &any [integers, bool, wide_unsigned]
  U: *any
args:
  self: T[...]
  other: U[...]
require:
  - {that: not is_float(common), else: '`other` must be whole, got {other}'}
elementwise:
  function: crate::reference::aten::logic::bitwise_and
  cpu: crate::cpu::aten::logic::bitwise_and
  aclnn:
    header: aclnnop/aclnn_bitwise_and_tensor.h
    source: ops-math/math/bitwise_and/op_api/aclnn_bitwise_and_tensor.cpp
    library: math
    since: 8.1.RC1
    types: {T|U: [integers, bool, u16]}
    casts: [out]
    formats: plain
    strided: [out]
  forms:
    bitwise_and.Tensor: {rust: bitwise_and, aclnn: aclnnBitwiseAndTensor}
    bitwise_and.Scalar:
      scalars: [other]
      aclnn:
        name: aclnnBitwiseAndScalar
        header: aclnnop/aclnn_bitwise_and_scalar.h
        source: ops-math/math/bitwise_and/op_api/aclnn_bitwise_and_scalar.cpp
    bitwise_and_.Tensor: {rust: bitwise_and_in_place, aclnn: aclnnInplaceBitwiseAndTensor}
    bitwise_and_.Scalar:
      scalars: [other]
      aclnn:
        name: aclnnInplaceBitwiseAndScalar
        header: aclnnop/aclnn_bitwise_and_scalar.h
        source: ops-math/math/bitwise_and/op_api/aclnn_bitwise_and_scalar.cpp
samples:
  vary: {other: [6, 1, true]}
