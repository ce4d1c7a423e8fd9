format: 2
doc: '`self * other`, held below the largest value of its dtype.'
types: {T: [f16, f32]}
args:
  self: T[...]
  other: T[...]
let:
  largest: if T == f16 then 65504.0 else 3.4e38
elementwise:
  function: crate::saturating_mul
  constants: [largest]
  cpu: crate::cpu::saturating_mul
  foreach: {chips: [A2, A3], types: {T: [f16]}}
  forms:
    _foreach_saturating_mul.List: aclnnForeachSaturatingMulList
    _foreach_saturating_mul.ScalarList: {scalar_lists: [other], aclnn: aclnnForeachSaturatingMulScalarList}
