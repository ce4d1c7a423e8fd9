format: 2
doc: '`self * log(other)`, or 0 where `self` is 0.'
types: {T: &any [floats, integers, bool], U: *any}
args: {self: 'T[...]', other: 'U[...]'}
elementwise:
  function: torch.xlogy(self, other)
  promotion: int_to_float
  aclnn:
    source: ops-math/math/xlogy/op_api
    types: {T|U: [floats, not f64, integers, bool]}
    casts: [out]
    strided: [out]
  forms:
    xlogy.Tensor: {aclnn: {name: aclnnXLogYTensor, casts: {out: any}}}
    xlogy.Scalar_Self: {scalars: [self], aclnn: aclnnXLogYScalarSelf}
    xlogy.Scalar_Other: {scalars: [other], aclnn: aclnnXLogYScalarOther}
    xlogy_.Tensor: aclnnInplaceXLogYTensor
    xlogy_.Scalar_Other: {scalars: [other], aclnn: aclnnInplaceXLogYScalarOther}
