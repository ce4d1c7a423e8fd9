format: 2
doc: The inverse hyperbolic functions, and the angle of a point.
emulate:
  aclnnAcosh:
    source: ops-math/math/acosh/op_api/aclnn_acosh.cpp
    params: {self: tensor, out: out tensor}
    types: {self: [floats, integers, bool, complex], out: [floats, complex]}
    require:
      - {that: 'can_cast(dtype(self), dtype(out))', else: 'a result of {dtype(self)} cannot become {dtype(out)}'}
    reference: self.acosh()
    in_place: aclnnInplaceAcosh

  aclnnAsinh:
    source: ops-math/math/asinh/op_api/aclnn_asinh.cpp
    params: {self: tensor, out: out tensor}
    types: {self: [floats, integers, bool, complex], out: [floats, complex]}
    reference: self.asinh()
    in_place: aclnnInplaceAsinh

  aclnnAtanh:
    extends: aclnnAsinh
    source: ops-math/math/atanh/op_api/aclnn_atanh.cpp
    reference: self.atanh()
    in_place: aclnnInplaceAtanh

  aclnnAtan2:
    source: ops-math/math/atan2/op_api/aclnn_atan2.cpp
    params: {self: tensor, other: tensor, out: out tensor}
    types: {self|other: [floats, integers, bool]}
    reference: torch.atan2(self, other)
    in_place: aclnnInplaceAtan2
