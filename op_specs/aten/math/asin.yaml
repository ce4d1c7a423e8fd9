format: 2
doc: The inverse sine.
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::math::asin
  cpu: crate::cpu::aten::math::asin
  promotion: int_to_float
  aclnn:
    header: aclnnop/aclnn_asin.h
    source: ops-math/math/asin/op_api/aclnn_asin.cpp
    library: math
    since: 8.1.RC1
    types:
      T: [floats, integers, bool]
      out: [floats]
    casts: [out]
    strided: [out]
  foreach:
    header: aclnnop/aclnn_foreach_asin.h
    source: ops-nn/foreach/foreach_asin/op_host/foreach_asin_def.cpp
    library: nn
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T: [f32, f16, bf16]}
  forms:
    asin: aclnnAsin
    asin_: aclnnInplaceAsin
    _foreach_asin: aclnnForeachAsin
samples:
  fill: {self: 'uniform(-1, 1)'}
