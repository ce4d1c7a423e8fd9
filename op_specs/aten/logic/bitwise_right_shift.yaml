format: 2
doc: '`self >> other`, which keeps the sign. A negative count, or one that is too large, shifts every bit out.'
types:
  T: &any [integers, wide_unsigned]
  U: *any
args:
  self: T[...]
  other: U[...]
elementwise:
  function: crate::reference::aten::logic::bitwise_right_shift
  cpu: crate::cpu::aten::logic::bitwise_right_shift
  aclnn:
    header: aclnnop/aclnn_right_shift.h
    source: ops-math/math/right_shift/op_api/aclnn_right_shift.cpp
    library: math
    since: '8.5'
    types: {T|U|out: [integers, wide_unsigned]}
    casts: [out]
    strided: [out]
  forms:
    bitwise_right_shift.Tensor: {rust: bitwise_right_shift, aclnn: aclnnRightShift}
samples:
  fill: {other: 'integers(-2, 66)'}
