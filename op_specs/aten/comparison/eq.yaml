format: 2
doc: '`self == other`.'
types:
  T: &any [floats, integers, bool, wide_unsigned, float8s]
  U: *any
args:
  self: T[...]
  other: U[...]
elementwise:
  function: crate::reference::aten::comparison::eq
  cpu: crate::cpu::aten::comparison::eq
  promotion: always_bool
  aclnn:
    header: aclnnop/aclnn_eq_tensor.h
    source: ops-math/math/equal/op_api/aclnn_eq_tensor.cpp
    library: math
    since: 8.1.RC1
    types:
      T|U: {all: [floats, integers, bool, complex], 950: [u64]}
      out: {all: [floats, integers, bool, complex], 950: [wide_unsigned]}
    casts: [out]
    strided: [out]
  forms:
    eq.Tensor: {rust: eq, aclnn: aclnnEqTensor}
    eq.Scalar:
      scalars: [other]
      aclnn:
        name: aclnnEqScalar
        header: aclnnop/aclnn_eq_scalar.h
        source: ops-math/math/equal/op_api/aclnn_eq_scalar.cpp
    eq_.Tensor: {rust: eq_in_place, aclnn: aclnnInplaceEqTensor}
    eq_.Scalar:
      scalars: [other]
      aclnn:
        name: aclnnInplaceEqScalar
        header: aclnnop/aclnn_eq_scalar.h
        source: ops-math/math/equal/op_api/aclnn_eq_scalar.cpp
samples:
  fill: {self: 'integers(-1, 3)', other: 'integers(-1, 3)'}
