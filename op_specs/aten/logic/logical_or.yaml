format: 2
doc: Whether `self` or `other` is not zero.
types:
  T: &any [floats, integers, bool, wide_unsigned, float8s]
  U: *any
args:
  self: T[...]
  other: U[...]
let:
  promoted: bool
elementwise:
  function: crate::reference::aten::logic::bitwise_or
  cpu: crate::cpu::aten::logic::bitwise_or
  promotion: always_bool
  aclnn:
    header: aclnnop/aclnn_logical_or.h
    source: ops-math/math/logical_or/op_api/aclnn_logical_or.cpp
    library: math
    since: 8.1.RC1
    types:
      T|U: [floats, integers, bool, complex]
      out: {all: [floats, integers, bool, complex], 950 since 9.1: [wide_unsigned]}
    casts: [out]
    strided: [out]
  forms:
    logical_or: aclnnLogicalOr
    logical_or_: aclnnInplaceLogicalOr
samples:
  fill: {self: 'integers(-1, 1)', other: 'integers(-1, 1)'}
