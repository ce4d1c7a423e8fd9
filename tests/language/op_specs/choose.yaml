format: 2
doc: '`self` where `condition` holds, and else `other`.'
types: {T: &real [i8, i32, f16], U: *real}
args:
  condition: (bool)[...]
  self: T[...]
  other: U[...]
elementwise:
  function: crate::elementwise::choose
  aclnn: {custom_package: true}
  forms:
    choose.self: aclnnChoose
    choose.ScalarSelf: {scalars: [self], aclnn: aclnnChooseScalarSelf}
    choose.Scalar: {scalars: [self, other], aclnn: aclnnChooseScalars}
