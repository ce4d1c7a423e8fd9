format: 2
doc: Whether just one of `self` and `other` is zero.
types:
  T: &any [floats, integers, bool, wide_unsigned, float8s]
  U: *any
args:
  self: T[...]
  other: U[...]
let:
  promoted: bool
elementwise:
  function: crate::reference::aten::logic::bitwise_xor
  cpu: crate::cpu::aten::logic::bitwise_xor
  promotion: always_bool
  aclnn:
    header: aclnnop/aclnn_logical_xor.h
    source: ops-math/math/not_equal/op_api/aclnn_logical_xor.cpp
    library: math
    since: 8.1.RC1
    types: {T|U|out: [floats, integers, bool, complex]}
    casts: [out]
    strided: [out]
  forms:
    logical_xor: aclnnLogicalXor
samples:
  fill: {self: 'integers(-1, 1)', other: 'integers(-1, 1)'}
