format: 2
doc: Whether each value is zero.
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args: {self: 'T[...]'}
let:
  promoted: bool
elementwise:
  function: crate::reference::aten::logic::logical_not
  cpu: crate::cpu::aten::logic::logical_not
  promotion: always_bool
  aclnn:
    header: aclnnop/aclnn_logical_not.h
    source: ops-math/math/logical_not/op_api/aclnn_logical_not.cpp
    library: math
    since: 8.1.RC1
    types: {T|out: [floats, integers, bool]}
    casts: [out]
    strided: [out]
  forms:
    logical_not: aclnnLogicalNot
    logical_not_: aclnnInplaceLogicalNot
samples:
  fill: {self: 'integers(-1, 1)'}
