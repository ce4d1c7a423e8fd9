format: 2
doc: '`log(1 + self)`, accurate near zero.'
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::math::log1p
  cpu: crate::cpu::aten::math::log1p
  promotion: int_to_float
  aclnn:
    header: aclnnop/aclnn_log1p.h
    source: ops-math/math/log1p/op_api/aclnn_log1p.cpp
    library: math
    since: 8.1.RC1
    types:
      T: [floats, integers, bool]
      out: [floats]
    casts: [out]
    strided: [out]
  foreach:
    header: aclnnop/aclnn_foreach_log1p.h
    source: ops-nn/foreach/foreach_log1p/op_host/foreach_log1p_def.cpp
    library: nn
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T: [f32, f16, bf16]}
  forms:
    log1p: aclnnLog1p
    log1p_: aclnnInplaceLog1p
    _foreach_log1p: aclnnForeachLog1p
samples:
  fill: {self: 'uniform(-0.9, 9)'}
