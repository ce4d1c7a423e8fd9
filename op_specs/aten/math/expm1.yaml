format: 2
doc: '`exp(self) - 1`, accurate near zero.'
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::math::expm1
  cpu: crate::cpu::aten::math::expm1
  promotion: int_to_float
  aclnn:
    header: aclnnop/aclnn_expm1.h
    source: ops-math/math/expm1/op_api/aclnn_expm1.cpp
    library: math
    since: 8.1.RC1
    types: {T: [f32, f16, bf16, i64, bool]}
    casts: [out]
    strided: [out]
  foreach:
    header: aclnnop/aclnn_foreach_expm1.h
    source: ops-nn/foreach/foreach_expm1/op_host/foreach_expm1_def.cpp
    library: nn
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T: [f32, f16, bf16]}
  forms:
    expm1: aclnnExpm1
    expm1_: aclnnInplaceExpm1
    _foreach_expm1: aclnnForeachExpm1
samples:
  fill: {self: 'normal(0, 2)'}
