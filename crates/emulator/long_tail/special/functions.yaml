format: 2
doc: The inverse error function, the cardinal sine, and the logarithm of gamma with its derivative.
emulate:
  aclnnErfinv:
    source: ops-nn/activation/erfinv/op_api/aclnn_erfinv.cpp
    params: {self: tensor, out: out tensor}
    types: {self: [f32, f16, bf16, integers, bool], out: [floats, complex]}
    reference: self.erfinv()
    in_place: aclnnInplaceErfinv

  aclnnSinc:
    source: ops-math/math/sinc/op_api/aclnn_sinc.cpp
    params: {self: tensor, out: out tensor}
    types: {self: [floats, integers, bool], out: [floats]}
    reference: self.sinc()
    in_place: aclnnInplaceSinc

  aclnnLgamma:
    source: ops-math/math/lgamma/op_host/op_api/aclnn_lgamma.cpp
    params: {self: 'T[*sizes]', out: 'out T[*sizes]'}
    types: {T: [f32, f16, f64]}
    formats: same
    reference: self.lgamma()

  aclnnDigamma:
    extends: aclnnLgamma
    source: ops-math/math/digamma/op_host/op_api/aclnn_digamma.cpp
    reference: self.digamma()
