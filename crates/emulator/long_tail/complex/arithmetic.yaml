format: 2
doc: Arithmetic on complex numbers, which the core operators leave out.
emulate:
  aclnnAdd:
    fallback: true
    params: {self: tensor, other: tensor, alpha: scalar, out: out tensor}
    require:
      - &holds_it {that: is_complex(dtype(out)), else: '`out` has dtype {dtype(out)}, and cannot hold a complex result'}
    reference: torch.add(self, other, alpha=alpha)
    in_place: aclnnInplaceAdd
  aclnnAdds: {extends: aclnnAdd, params: {other: scalar}, in_place: aclnnInplaceAdds}
  aclnnAddV3:
    fallback: true
    params: {self: scalar, other: tensor, alpha: scalar, out: out tensor}
    require: [*holds_it]
    reference: torch.add(self, other, alpha=alpha)

  aclnnMul:
    fallback: true
    params: {self: tensor, other: tensor, out: out tensor}
    require: [*holds_it]
    reference: self * other
    in_place: aclnnInplaceMul
  aclnnMuls: {extends: aclnnMul, params: {other: scalar}, in_place: aclnnInplaceMuls}

  aclnnSub: {extends: aclnnAdd, reference: 'torch.sub(self, other, alpha=alpha)', in_place: aclnnInplaceSub}
  aclnnSubs: {extends: aclnnSub, params: {other: scalar}, in_place: aclnnInplaceSubs}
  aclnnRsub: {extends: aclnnAdd, reference: other - alpha * self}
  aclnnRsubs: {extends: aclnnRsub, params: {other: scalar}}

  aclnnDiv: {extends: aclnnMul, reference: self / other, in_place: aclnnInplaceDiv}
  aclnnDivs: {extends: aclnnDiv, params: {other: scalar}, in_place: aclnnInplaceDivs}

  aclnnPowTensorTensor: {extends: aclnnMul, reference: self ** other, in_place: aclnnInplacePowTensorTensor}
  aclnnPowTensorScalar: {extends: aclnnPowTensorTensor, params: {other: scalar}, in_place: aclnnInplacePowTensorScalar}
  aclnnPowScalarTensor: {extends: aclnnPowTensorTensor, params: {self: scalar}}

  aclnnNeg:
    fallback: true
    params: {self: tensor, out: out tensor}
    require: [*holds_it]
    reference: -self
    in_place: aclnnInplaceNeg
  aclnnReciprocal: {extends: aclnnNeg, reference: self.reciprocal(), in_place: aclnnInplaceReciprocal}
  aclnnSign:
    extends: aclnnNeg
    require:
      - {that: dtype(out) == dtype(self), else: '`out` must have dtype {dtype(self)}, got {dtype(out)}'}
    reference: self.sgn()
