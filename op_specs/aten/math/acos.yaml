format: 2
doc: The inverse cosine.
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::math::acos
  cpu: crate::cpu::aten::math::acos
  promotion: int_to_float
  aclnn:
    header: aclnnop/aclnn_acos.h
    source: ops-math/math/acos/op_api/aclnn_acos.cpp
    library: math
    since: 8.1.RC1
    types:
      T: [floats, integers, bool]
      out: [floats]
    casts: [out]
    strided: [out]
  foreach:
    header: aclnnop/aclnn_foreach_acos.h
    source: ops-nn/foreach/foreach_acos/op_host/foreach_acos_def.cpp
    library: nn
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T: [f32, f16, bf16]}
  forms:
    acos: aclnnAcos
    acos_: aclnnInplaceAcos
    _foreach_acos: aclnnForeachAcos
samples:
  fill: {self: 'uniform(-1, 1)'}
