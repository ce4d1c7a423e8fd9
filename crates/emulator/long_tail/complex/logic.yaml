format: 2
doc: Comparisons of complex numbers and choices between them, which the core operators leave out.
emulate:
  aclnnEqTensor:
    fallback: true
    params: {self: tensor, other: tensor, out: out tensor}
    reference: self == other
    in_place: aclnnInplaceEqTensor
  aclnnEqScalar: {extends: aclnnEqTensor, params: {other: scalar}, in_place: aclnnInplaceEqScalar}
  aclnnNeTensor: {extends: aclnnEqTensor, reference: self != other, in_place: aclnnInplaceNeTensor}
  aclnnNeScalar: {extends: aclnnNeTensor, params: {other: scalar}, in_place: aclnnInplaceNeScalar}

  aclnnLogicalAnd: {extends: aclnnEqTensor, reference: self.logical_and(other), in_place: aclnnInplaceLogicalAnd}
  aclnnLogicalOr: {extends: aclnnEqTensor, reference: self.logical_or(other), in_place: aclnnInplaceLogicalOr}
  aclnnLogicalXor: {extends: aclnnEqTensor, reference: self.logical_xor(other)}

  aclnnSWhere:
    fallback: true
    params: {condition: tensor, self: tensor, other: tensor, out: out tensor}
    reference: torch.where(condition.bool(), self, other)
