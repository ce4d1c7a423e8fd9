format: 2
doc: The exponential function.
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::math::exp
  cpu: crate::cpu::aten::math::exp
  promotion: int_to_float
  aclnn:
    header: aclnnop/aclnn_exp.h
    source: ops-math/math/exp/op_api/aclnn_exp.cpp
    library: math
    since: 8.1.RC1
    types: {T: [floats, i64, bool, complex]}
    casts: [out]
    strided: [out]
  foreach:
    header: aclnnop/aclnn_foreach_exp.h
    source: ops-nn/foreach/foreach_exp/op_host/foreach_exp_def.cpp
    library: nn
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T: [f32, f16, bf16]}
  forms:
    exp: aclnnExp
    exp_: aclnnInplaceExp
    _foreach_exp: aclnnForeachExp
samples:
  fill: {self: 'normal(0, 2)'}
