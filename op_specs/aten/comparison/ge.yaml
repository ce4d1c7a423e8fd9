format: 2
doc: '`self >= other`.'
types:
  T: &any [floats, integers, bool, wide_unsigned, float8s]
  U: *any
args:
  self: T[...]
  other: U[...]
elementwise:
  function: crate::reference::aten::comparison::ge
  cpu: crate::cpu::aten::comparison::ge
  promotion: always_bool
  aclnn:
    header: aclnnop/aclnn_ge_tensor.h
    source: ops-math/math/greater_equal/op_api/aclnn_ge_tensor.cpp
    library: math
    since: 8.1.RC1
    types:
      T|U: [floats, integers, bool, wide_unsigned]
      out: [floats, integers, bool, wide_unsigned, complex]
    casts: [out]
    strided: [out]
  forms:
    ge.Tensor:
      rust: ge
      aclnn:
        name: aclnnGeTensor
        require: &mixes
          - that: T == U or not (T in [u16, u32, u64] or U in [u16, u32, u64])
            on: [A2, A3]
            else: '{T} and {U} have no common dtype'
    ge.Scalar:
      scalars: [other]
      aclnn:
        name: aclnnGeScalar
        header: aclnnop/aclnn_ge_scalar.h
        source: ops-math/math/greater_equal/op_api/aclnn_ge_scalar.cpp
    ge_.Tensor: {rust: ge_in_place, aclnn: {name: aclnnInplaceGeTensor, require: *mixes}}
    ge_.Scalar:
      scalars: [other]
      aclnn:
        name: aclnnInplaceGeScalar
        header: aclnnop/aclnn_ge_scalar.h
        source: ops-math/math/greater_equal/op_api/aclnn_ge_scalar.cpp
samples:
  fill: {self: 'integers(-1, 3)', other: 'integers(-1, 3)'}
