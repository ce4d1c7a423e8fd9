format: 2
doc: '`self + alpha * other`.'
types: {T: &real [i32, i64, f16, bf16, f32], U: *real}
args:
  self: T[...]
  other: U[...]
keywords: {alpha: scalar = 1}
elementwise:
  function: crate::add
  forms:
    add.Tensor: aclnnAdd
    add_.Tensor: aclnnInplaceAdd
    add.Scalar: {scalars: [other], aclnn: aclnnAdds}
    _foreach_add.List: aclnnForeachAddListV2
    _foreach_add.Scalar: {scalars: [other], lacks: [alpha], aclnn: aclnnForeachAddScalarV2}
