format: 2
doc: The inverse tangent.
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::math::atan
  cpu: crate::cpu::aten::math::atan
  promotion: int_to_float
  aclnn:
    header: aclnnop/aclnn_atan.h
    source: ops-math/math/atan/op_api/aclnn_atan.cpp
    library: math
    since: 8.1.RC1
    types:
      T: [floats, integers, bool]
      out: [floats]
    casts: [out]
    strided: [out]
  foreach:
    header: aclnnop/aclnn_foreach_atan.h
    source: ops-nn/foreach/foreach_atan/op_host/foreach_atan_def.cpp
    library: nn
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T: [f32, f16, bf16]}
  forms:
    atan: aclnnAtan
    atan_: aclnnInplaceAtan
    _foreach_atan: aclnnForeachAtan
samples:
  fill: {self: 'normal(0, 2)'}
