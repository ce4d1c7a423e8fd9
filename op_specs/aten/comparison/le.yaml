format: 2
doc: '`self <= other`.'
types:
  T: &any [floats, integers, bool, wide_unsigned, float8s]
  U: *any
args:
  self: T[...]
  other: U[...]
elementwise:
  function: crate::reference::aten::comparison::le
  cpu: crate::cpu::aten::comparison::le
  promotion: always_bool
  aclnn:
    header: aclnnop/aclnn_le_tensor.h
    source: ops-math/math/less_equal/op_api/aclnn_le_tensor.cpp
    library: math
    since: 8.1.RC1
    types:
      T|U: {all: [floats, integers, bool, u16], 950: [u64]}
      out: {all: [floats, integers, bool, u16], 950: [u32, u64, complex]}
    casts: [out]
    strided: [out]
  forms:
    le.Tensor:
      rust: le
      aclnn:
        name: aclnnLeTensor
        idle: numel(self) == 0 or numel(other) == 0
        require: &mixes
          - that: T == U or not (T in [u16, u32, u64] or U in [u16, u32, u64])
            on: [A2, A3]
            else: '{T} and {U} have no common dtype'
    le.Scalar:
      scalars: [other]
      aclnn:
        name: aclnnLeScalar
        header: aclnnop/aclnn_le_scalar.h
        source: ops-math/math/less_equal/op_api/aclnn_le_scalar.cpp
        require: &float_scalar
          - {that: T != u16 or not is_float(common), on: [A2, A3], else: u16 and a float have no common dtype}
    le_.Tensor: {rust: le_in_place, aclnn: {name: aclnnInplaceLeTensor, require: *mixes}}
    le_.Scalar:
      scalars: [other]
      aclnn:
        name: aclnnInplaceLeScalar
        header: aclnnop/aclnn_le_scalar.h
        source: ops-math/math/less_equal/op_api/aclnn_le_scalar.cpp
        require: *float_scalar
samples:
  fill: {self: 'integers(-1, 3)', other: 'integers(-1, 3)'}
