format: 2
doc: '`1 / sqrt(self)`.'
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::math::rsqrt
  cpu: crate::cpu::aten::math::rsqrt
  promotion: int_to_float
  aclnn:
    header: aclnnop/aclnn_rsqrt.h
    source: ops-math/math/rsqrt/op_api/aclnn_rsqrt.cpp
    library: math
    since: 8.1.RC1
    types:
      T: [floats, integers, bool, complex]
      out: [floats, complex]
    casts: [out]
    strided: [out]
  forms:
    rsqrt: aclnnRsqrt
    rsqrt_: aclnnInplaceRsqrt
samples:
  fill: {self: 'uniform(0, 20)'}
