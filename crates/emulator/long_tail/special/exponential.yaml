format: 2
doc: Powers, and logarithms of their sums.
emulate:
  aclnnExp2:
    source: ops-math/math/pow/op_api/aclnn_exp2.cpp
    params: {self: tensor, out: out tensor}
    types: {self: [floats, integers, bool], out: [floats, complex]}
    reference: self.exp2()
    in_place: aclnnInplaceExp2

  aclnnLogAddExp:
    source: ops-math/math/log_add_exp/op_api/aclnn_logaddexp.cpp
    params: {self: tensor, other: tensor, out: out tensor}
    types: {self|other: [floats, integers, bool, wide_unsigned], out: [f32, f16, bf16]}
    formats: {950: same}
    reference: torch.logaddexp(self.float(), other.float())

  aclnnLogAddExp2:
    extends: aclnnLogAddExp
    source: ops-math/math/log_add_exp/op_api/aclnn_logaddexp2.cpp
    reference: torch.logaddexp2(self.float(), other.float())

  aclnnLogSpace:
    source: ops-math/math/logspace/op_api/aclnn_logspace.cpp
    since: '9.0'
    params: {start: scalar, end: scalar, steps: int64, base: double, out: out tensor}
    types: {out: [f32, f16, bf16]}
    idle: steps == 0
    reference: torch.logspace(start, end, steps, base)
