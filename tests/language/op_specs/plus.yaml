format: 2
doc: '`self + alpha * other`.'
types: {T: &real [bool, u8, i8, i32, i64, f16, bf16, f32, f64], U: *real}
args:
  self: T[...]
  other: U[...]
keywords: {alpha: scalar = 1}
require:
  - that: is_float(common) or not is_float(result_type(first, alpha))
    else: '`alpha` must be an integer, as the operands are'
elementwise:
  function: crate::elementwise::plus
  aclnn:
    custom_package: true
    strided: [out]
    types:
      T: &on_chip {all: [bool, u8, i8, i32, i64, f16, f32, f64], A2: [bf16]}
      U: *on_chip
  forms:
    plus.Tensor: aclnnPlus
    plus_.Tensor: aclnnInplacePlus
    plus.Scalar: {scalars: [other], aclnn: aclnnPluses}
    plus_.Scalar: {scalars: [other], aclnn: aclnnInplacePluses}
    _foreach_plus.List: aclnnForeachPlusList
    _foreach_plus_.List: aclnnForeachPlusListInplace
    _foreach_plus.Scalar: {scalars: [other], lacks: [alpha], aclnn: aclnnForeachPlusScalar}
samples:
  vary: {alpha: [1, -3]}
