format: 2
doc: Ones with a probability, and otherwise zeros.
emulate:
  aclnnBernoulli:
    source: ops-math/random/dsa_gen_bit_mask/op_host/op_api/aclnn_bernoulli.cpp
    params: {self: tensor, prob: scalar, seed: int64, offset: int64, out: out tensor}
    types: {self: {all: [floats, integers, bool], 950: [wide_unsigned]}}
    formats: plain
    require:
      - {that: dtype(out) == dtype(self) and shape(out) == shape(self), else: '`out` must be like {self}, got {out}'}
      - {that: is_float(dtype(prob)) and number(prob) >= 0 and number(prob) <= 1, else: '`prob` must be a float from 0 to 1, got {prob}'}
    # The offset is new in each call, so no answer could be remembered.
    dry_run: false
    reference: torch.rand(self.shape, generator=generator(seed, offset)) < prob
    in_place: aclnnInplaceBernoulli

  aclnnBernoulliTensor:
    source: ops-math/random/dsa_gen_bit_mask/op_host/op_api/aclnn_bernoulli.cpp
    params: {self: tensor, prob: tensor, seed: int64, offset: int64, out: out tensor}
    types: {self: {all: [floats, integers, bool], 950: [wide_unsigned]}, prob: [floats]}
    formats: plain
    require:
      - {that: dtype(out) == dtype(self) and shape(out) == shape(self), else: '`out` must be like {self}, got {out}'}
      - {that: 'broadcasts(shape(prob), shape(self))', lacks: true, else: 'a `prob` that does not broadcast to `self` is not emulated, got {prob}'}
    dry_run: false
    reference: torch.rand(self.shape, generator=generator(seed, offset)) < prob
    in_place: aclnnInplaceBernoulliTensor
