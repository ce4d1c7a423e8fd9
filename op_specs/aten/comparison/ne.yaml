format: 2
doc: '`self != other`.'
types:
  T: &any [floats, integers, bool, wide_unsigned, float8s]
  U: *any
args:
  self: T[...]
  other: U[...]
elementwise:
  function: crate::reference::aten::comparison::ne
  cpu: crate::cpu::aten::comparison::ne
  promotion: always_bool
  aclnn:
    header: aclnnop/aclnn_ne_tensor.h
    source: ops-math/math/not_equal/op_api/aclnn_ne_tensor.cpp
    library: math
    since: 8.1.RC1
    types:
      T|U: {all: [floats, integers, bool, complex], 950: [u64]}
      out: {all: [floats, integers, bool, complex], 950: [wide_unsigned]}
    casts: [out]
    strided: [out]
  forms:
    ne.Tensor: {rust: ne, aclnn: {name: aclnnNeTensor, idle: numel(self) == 0 or numel(other) == 0}}
    ne.Scalar:
      scalars: [other]
      aclnn:
        name: aclnnNeScalar
        header: aclnnop/aclnn_ne_scalar.h
        source: ops-math/math/not_equal/op_api/aclnn_ne_scalar.cpp
    ne_.Tensor: {rust: ne_in_place, aclnn: aclnnInplaceNeTensor}
    ne_.Scalar:
      scalars: [other]
      aclnn:
        name: aclnnInplaceNeScalar
        header: aclnnop/aclnn_ne_scalar.h
        source: ops-math/math/not_equal/op_api/aclnn_ne_scalar.cpp
samples:
  fill: {self: 'integers(-1, 3)', other: 'integers(-1, 3)'}
