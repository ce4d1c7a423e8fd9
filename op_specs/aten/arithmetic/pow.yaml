format: 2
doc: '`self` to the power of `exponent`. A negative power of an integer is rounded towards zero.'
types:
  T: &any [floats, integers, bool, wide_unsigned, float8s]
  U: *any
args:
  self: T[...]
  exponent: U[...]
require:
  - {that: common != bool, else: '`self` and `exponent` must not both be bool'}
elementwise:
  function: crate::reference::aten::arithmetic::pow
  cpu: crate::cpu::aten::arithmetic::pow
  aclnn:
    header: aclnnop/aclnn_pow.h
    source: ops-math/math/pow/op_api/aclnn_pow.cpp
    library: math
    since: 8.1.RC1
    types: {T|U: [floats, integers, bool, complex]}
    casts: [out]
    strided: [out]
  foreach:
    library: nn
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T|U: [f32, f16, bf16, i32]}
  forms:
    pow.Tensor_Scalar:
      rust: pow_scalar
      scalars: [exponent]
      aclnn:
        name: aclnnPowTensorScalar
        require: &exponents
          - that: is_float(common) or number(exponent) >= 0
            else: an integer has no negative power, got {exponent}
          - {that: common != u8 or number(exponent) <= 255, else: '`exponent` must fit u8, got {exponent}'}
          - {that: common != i8 or number(exponent) <= 127, else: '`exponent` must fit i8, got {exponent}'}
          - {that: common != i16 or number(exponent) <= 32767, else: '`exponent` must fit i16, got {exponent}'}
          - that: common != i32 or number(exponent) <= 2147483647
            else: '`exponent` must fit i32, got {exponent}'
    pow_.Scalar: {scalars: [exponent], aclnn: {name: aclnnInplacePowTensorScalar, require: *exponents}}
    pow.Scalar: {rust: scalar_pow, scalars: [self], aclnn: aclnnPowScalarTensor}
    pow.Tensor_Tensor:
      rust: pow
      aclnn:
        name: aclnnPowTensorTensor
        header: aclnnop/aclnn_pow_tensor_tensor.h
        source: ops-math/math/pow/op_api/aclnn_pow_tensor_tensor.cpp
    pow_.Tensor:
      rust: pow_in_place
      aclnn:
        name: aclnnInplacePowTensorTensor
        header: aclnnop/aclnn_pow_tensor_tensor.h
        source: ops-math/math/pow/op_api/aclnn_pow_tensor_tensor.cpp
    _foreach_pow.List:
      aclnn:
        name: aclnnForeachPowList
        header: aclnnop/aclnn_foreach_pow_list.h
        source: ops-nn/foreach/foreach_pow_list/op_host/foreach_pow_list_def.cpp
    _foreach_pow.Scalar:
      scalars: [exponent]
      aclnn:
        name: aclnnForeachPowScalarV2
        header: aclnnop/aclnn_foreach_pow_scalar_v2.h
        source: ops-nn/foreach/foreach_pow_scalar/op_host/op_api/aclnn_foreach_pow_scalar_v2.cpp
        formats: plain
    _foreach_pow.ScalarList:
      scalar_lists: [exponent]
      aclnn:
        name: aclnnForeachPowScalarList
        header: aclnnop/aclnn_foreach_pow_scalar_list.h
        source: ops-nn/foreach/foreach_pow_scalar_list/op_host/foreach_pow_scalar_list_def.cpp
    _foreach_pow.ScalarAndTensor:
      rust: foreach_scalar_pow
      scalars: [self]
      aclnn:
        name: aclnnForeachPowScalarAndTensor
        header: aclnnop/aclnn_foreach_pow_scalar_and_tensor.h
        source: ops-nn/foreach/foreach_pow_scalar_and_tensor/op_host/foreach_pow_scalar_and_tensor_def.cpp
samples:
  vary: {exponent: [2, 3, 1.5, -1.5]}
  fill: {self: 'normal(1, 2)', exponent: 'integers(-2, 4)'}
