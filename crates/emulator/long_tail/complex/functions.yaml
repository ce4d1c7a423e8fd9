format: 2
doc: Elementary functions of complex numbers, which the core operators leave out.
emulate:
  aclnnExp:
    fallback: true
    params: {self: tensor, out: out tensor}
    require:
      - &holds_it {that: is_complex(dtype(out)), else: '`out` has dtype {dtype(out)}, and cannot hold a complex result'}
    reference: self.exp()
    in_place: aclnnInplaceExp
  aclnnLog: {extends: aclnnExp, reference: self.log(), in_place: aclnnInplaceLog}
  aclnnLog2: {extends: aclnnExp, reference: self.log2(), in_place: aclnnInplaceLog2}
  aclnnLog10: {extends: aclnnExp, reference: self.log10(), in_place: aclnnInplaceLog10}
  aclnnSqrt: {extends: aclnnExp, reference: self.sqrt(), in_place: aclnnInplaceSqrt}
  aclnnRsqrt: {extends: aclnnExp, reference: self.rsqrt(), in_place: aclnnInplaceRsqrt}
  aclnnSin: {extends: aclnnExp, reference: self.sin(), in_place: aclnnInplaceSin}
  aclnnCos: {extends: aclnnExp, reference: self.cos(), in_place: aclnnInplaceCos}
  aclnnTan: {extends: aclnnExp, reference: self.tan(), in_place: aclnnInplaceTan}
  aclnnSinh: {extends: aclnnExp, reference: self.sinh(), in_place: aclnnInplaceSinh}
  aclnnCosh: {extends: aclnnExp, reference: self.cosh(), in_place: aclnnInplaceCosh}
  aclnnSigmoid: {extends: aclnnExp, reference: self.sigmoid(), in_place: aclnnInplaceSigmoid}

  aclnnSigmoidBackward:
    fallback: true
    params: {grad: tensor, result: tensor, out: out tensor}
    require: [*holds_it]
    reference: aten.sigmoid_backward(grad, result)
