format: 2
doc: Remainders, and the greatest common divisor.
emulate:
  aclnnFmodTensor:
    source: ops-math/math/mod/op_api/aclnn_fmod_tensor.cpp
    params: {self: tensor, other: tensor, out: out tensor}
    let: {common: 'promote(dtype(self), dtype(other))'}
    types: {self|other|common|out: [floats, integers, not i16]}
    reference: self.fmod(other)
    in_place: aclnnInplaceFmodTensor

  aclnnFmodScalar:
    source: ops-math/math/mod/op_api/aclnn_fmod_scalar.cpp
    params: {self: tensor, other: scalar, out: out tensor}
    types: {self|out: [floats, integers, not i16]}
    require:
      - {that: dtype(other) != bool, else: '`other` must not be a bool'}
    reference: self.fmod(other)
    in_place: aclnnInplaceFmodScalar

  aclnnRemainderScalarTensor:
    source: ops-math/math/floor_mod/op_api/aclnn_remainder.cpp
    params: {self: scalar, other: tensor, out: out tensor}
    types: {other: [floats, integers, bool], out: [floats, i32, i64]}
    require:
      - {that: 'can_cast(dtype(other), dtype(out))', else: 'a result of {dtype(other)} cannot become {dtype(out)}'}
    reference: torch.remainder(self, other)

  aclnnGcd:
    source: ops-math/math/gcd/op_api/aclnn_gcd.cpp
    params: {self: tensor, other: tensor, out: out tensor}
    let: {common: 'cann_promote(dtype(self), dtype(other))'}
    types:
      common: {all: [i32, i16, i64], 950: [i8, u8]}
      out: [integers, wide_unsigned]
    reference: torch.gcd(self.long(), other.long())
