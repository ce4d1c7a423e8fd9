format: 2
doc: The length of a vector of two.
types: {T: [f32, i64]}
args: {self: 'T[...]', other: 'T[...]'}
elementwise:
  function: torch.sqrt(self * self + other * other)
  promotion: int_to_float
  forms:
    _foreach_hypot.ScalarList: {scalar_lists: [other], aclnn: aclnnForeachHypotScalarList}
    _foreach_hypot_.List: aclnnForeachHypotListInplace
