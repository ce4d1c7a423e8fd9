format: 2
doc: Each value with its bits flipped.
types: {T: [integers, bool, wide_unsigned]}
args: {self: 'T[...]'}
let:
  all_ones: if T == bool then 1 else -1
elementwise:
  function: crate::reference::aten::logic::bitwise_xor
  cpu: crate::cpu::aten::logic::bitwise_xor
  constants: [all_ones]
  aclnn:
    header: aclnnop/aclnn_bitwise_not.h
    source: ops-math/math/bitwise_not/op_api/aclnn_bitwise_not.cpp
    library: math
    since: 8.1.RC1
    types: {T: {all: [integers, bool], 950: [wide_unsigned]}}
    formats: plain
    strided: [out]
  forms:
    bitwise_not: aclnnBitwiseNot
