format: 2
doc: Whether neither `self` nor `other` is zero.
types:
  T: &any [floats, integers, bool, wide_unsigned, float8s]
  U: *any
args:
  self: T[...]
  other: U[...]
let:
  promoted: bool
elementwise:
  function: crate::reference::aten::logic::bitwise_and
  cpu: crate::cpu::aten::logic::bitwise_and
  promotion: always_bool
  aclnn:
    header: aclnnop/aclnn_logical_and.h
    source: ops-math/math/logical_and/op_api/aclnn_logical_and.cpp
    library: math
    since: 8.1.RC1
    types: {T|U: [floats, integers, bool, complex]}
    casts: [out]
    strided: [out]
  forms:
    logical_and: aclnnLogicalAnd
    logical_and_: aclnnInplaceLogicalAnd
samples:
  fill: {self: 'integers(-1, 1)', other: 'integers(-1, 1)'}
