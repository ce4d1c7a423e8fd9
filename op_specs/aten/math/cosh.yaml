format: 2
doc: The hyperbolic cosine.
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::math::cosh
  cpu: crate::cpu::aten::math::cosh
  promotion: int_to_float
  aclnn:
    header: aclnnop/aclnn_cosh.h
    source: ops-math/math/cosh/op_api/aclnn_cosh.cpp
    library: math
    since: 8.1.RC1
    types:
      T: [floats, integers, bool, complex]
      out: [floats, complex]
    casts: [out]
    formats: {950 since 9.2: plain}
    strided: [out]
  foreach:
    header: aclnnop/aclnn_foreach_cosh.h
    source: ops-nn/foreach/foreach_cosh/op_host/foreach_cosh_def.cpp
    library: nn
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T: [f32, f16, bf16]}
  forms:
    cosh: aclnnCosh
    cosh_: aclnnInplaceCosh
    _foreach_cosh: aclnnForeachCosh
samples:
  fill: {self: 'normal(0, 2)'}
