format: 2
doc: '`self < other`.'
types:
  T: &any [floats, integers, bool, wide_unsigned, float8s]
  U: *any
args:
  self: T[...]
  other: U[...]
elementwise:
  function: crate::reference::aten::comparison::lt
  cpu: crate::cpu::aten::comparison::lt
  promotion: always_bool
  aclnn:
    header: aclnnop/aclnn_lt_tensor.h
    source: ops-math/math/less/op_api/aclnn_lt_tensor.cpp
    library: math
    since: 8.1.RC1
    types:
      T|U: [floats, integers, bool, wide_unsigned]
      out: {all: [floats, integers, bool, wide_unsigned], 950: [complex]}
    casts: [out]
    strided: [out]
  forms:
    lt.Tensor:
      rust: lt
      aclnn:
        name: aclnnLtTensor
        require: &mixes
          - that: T == U or not (T in [u16, u32, u64] or U in [u16, u32, u64])
            on: [A2, A3]
            else: '{T} and {U} have no common dtype'
    lt.Scalar:
      scalars: [other]
      aclnn:
        name: aclnnLtScalar
        header: aclnnop/aclnn_lt_scalar.h
        source: ops-math/math/less/op_api/aclnn_lt_scalar.cpp
    lt_.Tensor: {rust: lt_in_place, aclnn: {name: aclnnInplaceLtTensor, require: *mixes}}
    lt_.Scalar:
      scalars: [other]
      aclnn:
        name: aclnnInplaceLtScalar
        header: aclnnop/aclnn_lt_scalar.h
        source: ops-math/math/less/op_api/aclnn_lt_scalar.cpp
samples:
  fill: {self: 'integers(-1, 3)', other: 'integers(-1, 3)'}
