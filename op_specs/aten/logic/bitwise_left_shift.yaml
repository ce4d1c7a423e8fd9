format: 2
doc: '`self << other`. A negative count, or one that is too large, shifts every bit out.'
types:
  T: &any [integers, wide_unsigned]
  U: *any
args:
  self: T[...]
  other: U[...]
require:
  - {that: not is_float(common), else: '`other` must be whole, got {other}'}
elementwise:
  function: crate::reference::aten::logic::bitwise_left_shift
  cpu: crate::cpu::aten::logic::bitwise_left_shift
  aclnn:
    header: aclnnop/aclnn_left_shift.h
    source: ops-math/math/left_shift/op_api/aclnn_left_shift.cpp
    library: math
    since: '9.0'
    types: {T|U|out: [integers, wide_unsigned]}
    casts: [out]
    formats: plain
    strided: [out]
  forms:
    bitwise_left_shift.Tensor: {rust: bitwise_left_shift, aclnn: aclnnLeftShift}
    bitwise_left_shift.Tensor_Scalar: {rust: bitwise_left_shift_scalar, scalars: [other], aclnn: aclnnLeftShifts}
samples:
  vary: {other: [2, 0, 70]}
  fill: {other: 'integers(-2, 66)'}
