format: 2
doc: '`1 - erf(self)`, accurate where that is small.'
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::math::erfc
  cpu: crate::cpu::aten::math::erfc
  promotion: int_to_float
  aclnn:
    header: aclnnop/aclnn_erfc.h
    source: ops-math/math/erfc/op_api/aclnn_erfc.cpp
    library: math
    since: 8.1.RC1
    types: {T: [floats, i64, bool]}
    casts: [out]
    strided: [out]
  foreach:
    header: aclnnop/aclnn_foreach_erfc.h
    source: ops-nn/foreach/foreach_erfc/op_host/foreach_erfc_def.cpp
    library: nn
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T: [f32, f16, bf16]}
  forms:
    erfc: aclnnErfc
    erfc_: aclnnInplaceErfc
    _foreach_erfc: aclnnForeachErfc
samples:
  fill: {self: 'normal(0, 2)'}
