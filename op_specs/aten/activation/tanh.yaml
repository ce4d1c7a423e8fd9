format: 2
doc: The hyperbolic tangent.
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::activation::tanh
  cpu: crate::cpu::aten::activation::tanh
  promotion: int_to_float
  aclnn:
    header: aclnnop/aclnn_tanh.h
    source: ops-math/math/tanh/op_api/aclnn_tanh.cpp
    library: math
    since: 8.1.RC1
    types: {T|out: [f32, f16, bf16, integers, bool]}
    casts: [out]
    formats: same
    strided: [out]
  foreach:
    header: aclnnop/aclnn_foreach_tanh.h
    source: ops-nn/foreach/foreach_tanh/op_host/foreach_tanh_def.cpp
    library: nn
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T: [f32, f16, bf16]}
  forms:
    tanh: aclnnTanh
    tanh_: aclnnInplaceTanh
    _foreach_tanh: aclnnForeachTanh
samples:
  fill: {self: 'normal(0, 2)'}
