format: 2
doc: '`self + value * tensor1 / tensor2`. Unlike PyTorch, it divides integers too, as floats.'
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
  function: crate::reference::aten::arithmetic::addcdiv
  cpu: crate::cpu::aten::arithmetic::addcdiv
  promotion: int_to_float
  aclnn:
    header: aclnnop/aclnn_addcdiv.h
    source: ops-math/math/addcdiv/op_api/aclnn_addcdiv.cpp
    library: math
    since: 8.1.RC1
    types: {T|U|V: [floats, i64]}
    casts: {out: any}
    strided: [out]
    require:
      - that: can_cast(promoted, dtype(out))
        else: '`out` has dtype {dtype(out)}, and cannot hold a result of {promoted}'
  foreach:
    header: aclnnop/aclnn_foreach_addcdiv_scalar_v2.h
    source: ops-nn/foreach/foreach_addcdiv_scalar/op_host/op_api/aclnn_foreach_addcdiv_scalar_v2.cpp
    library: nn
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T: [f32, f16, bf16]}
  forms:
    addcdiv: aclnnAddcdiv
    addcdiv_: aclnnInplaceAddcdiv
    _foreach_addcdiv.Scalar: {rust: foreach_addcdiv, aclnn: {name: aclnnForeachAddcdivScalarV2, formats: plain}}
samples:
  vary: {value: [1, -3, 0.5]}
