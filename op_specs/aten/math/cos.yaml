format: 2
doc: The cosine.
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::math::cos
  cpu: crate::cpu::aten::math::cos
  promotion: int_to_float
  aclnn:
    header: aclnnop/aclnn_cos.h
    source: ops-math/math/cos/op_api/aclnn_cos.cpp
    library: math
    since: 8.1.RC1
    types:
      T: [floats, integers, bool, complex]
      out: [floats, complex]
    casts: [out]
    strided: [out]
  foreach:
    header: aclnnop/aclnn_foreach_cos.h
    source: ops-nn/foreach/foreach_cos/op_host/foreach_cos_def.cpp
    library: nn
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T: [f32, f16, bf16]}
  forms:
    cos: aclnnCos
    cos_: aclnnInplaceCos
    _foreach_cos: aclnnForeachCos
samples:
  fill: {self: 'normal(0, 2)'}
