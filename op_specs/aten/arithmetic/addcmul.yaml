format: 2
doc: '`self + value * tensor1 * tensor2`.'
types:
  T: &any [floats, integers, wide_unsigned, float8s]
  U: *any
  V: *any
args:
  self: T[...]
  tensor1: U[...]
  tensor2: V[...]
keywords:
  value: scalar = 1
elementwise:
  function: crate::reference::aten::arithmetic::addcmul
  cpu: crate::cpu::aten::arithmetic::addcmul
  aclnn:
    header: aclnnop/aclnn_addcmul.h
    source: ops-math/math/addcmul/op_api/aclnn_addcmul.cpp
    library: math
    since: 8.1.RC1
    types: {T|U|V|common: [floats, integers, not i16]}
    casts: [out]
    formats: plain
    strided: [out]
  foreach:
    header: aclnnop/aclnn_foreach_addcmul_scalar_v2.h
    source: ops-nn/foreach/foreach_addcmul_scalar/op_host/op_api/aclnn_foreach_addcmul_scalar_v2.cpp
    library: nn
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T: [f32, f16, bf16, i32]}
  forms:
    addcmul: aclnnAddcmul
    addcmul_: aclnnInplaceAddcmul
    _foreach_addcmul.Scalar: {rust: foreach_addcmul, aclnn: {name: aclnnForeachAddcmulScalarV2, formats: plain}}
samples:
  vary: {value: [1, -3, 0.5]}
