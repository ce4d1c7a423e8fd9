format: 2
doc: Draws from distributions that no core operator has.
# An offset is new in each call, so no dry run could be remembered.
emulate:
  aclnnNormalFloatFloat:
    source: ops-math/random/stateless_random_normal_v2/op_api/aclnn_normal_out.cpp
    params: {mean: float, std: float, seed: int64, offset: int64, out: out tensor}
    types: {out: [floats]}
    dry_run: false
    reference: mean + std * torch.randn(out.shape, dtype=torch.float64, generator=generator(seed, offset))

  aclnnNormalTensorFloat:
    extends: aclnnNormalFloatFloat
    params: {mean: tensor}
    types: {mean: [floats]}
    require:
      - {that: 'broadcasts(shape(mean), shape(out))', else: '`mean` must broadcast to {shape(out)}, got {mean}'}

  aclnnNormalFloatTensor:
    extends: aclnnNormalFloatFloat
    params: {std: tensor}
    types: {std: [floats]}
    require:
      - {that: numel(std) > 0, else: '`std` must not be empty'}
      - {that: shape(out) == shape(std) or numel(out) == 0 and numel(std) == 1, else: '`out` must have shape {shape(std)}, got {out}'}

  aclnnNormalTensorTensor:
    extends: aclnnNormalFloatFloat
    params: {mean: tensor, std: tensor}
    types: {mean|std: [floats]}
    require:
      - {that: 'shape(out) == broadcast(shape(mean), shape(std))', else: '`out` must have the shape that `mean` and `std` broadcast to, got {out}'}

  aclnnSimThreadExponential:
    source: ops-math/random/sim_thread_exponential
    since: '8.5'
    params: {self: mut tensor, count: int64, rate: double, seed: int64, offset: int64}
    types: {self: [f32, f16, bf16]}
    require:
      - {that: rate > 0, else: '`rate` must be above 0, got {rate}'}
      - {that: count == numel(self), lacks: true, else: 'only a `count` of all {numel(self)} elements is emulated, got {count}'}
    dry_run: false
    reference: self.exponential_(rate, generator=generator(seed, offset))

  aclnnRReluWithNoise:
    source: ops-nn/activation/leaky_relu/op_api/aclnn_rrelu_with_noise.cpp
    params:
      self: T[*sizes]
      noise: mut T[*noise_sizes]
      lower: scalar
      upper: scalar
      training: bool
      seed: int64
      offset: int64
      out: out T[*sizes]
    types: {T: [f32, f16, bf16]}
    formats: same
    require:
      - {that: is_float(dtype(lower)) and is_float(dtype(upper)), else: '`lower` and `upper` must be floats'}
      - {that: not training or numel(noise) >= numel(self), else: '`noise` must have {numel(self)} elements or more, got {noise}'}
    dry_run: false
    reference: rrelu(self, noise, lower, upper, generator(seed, offset)) if training else F.leaky_relu(self, (lower + upper) / 2)

  aclnnInplaceRReluWithNoise:
    extends: aclnnRReluWithNoise
    params: {self: 'mut T[*sizes]', out: }
    reference: (rrelu(self, noise, lower, upper, generator(seed, offset)) if training else F.leaky_relu(self, (lower + upper) / 2)), noise

  aclnnInplaceRandomWithoutFromTo:
    source: &random ops-math/random/dsa_random_uniform/op_host/op_api/aclnn_random.cpp
    since: '9.1'
    params: {self: out tensor, seed: int64, offset: int64}
    types: &numbers {self: [floats, integers, bool]}
    dry_run: false
    reference: self.random_(generator=generator(seed, offset))

  # In a captured graph, the seed and a base for the offset are on the device, and change between replays.
  aclnnInplaceRandomWithoutFromToTensor:
    extends: aclnnInplaceRandomWithoutFromTo
    params: {seed: tensor, base: tensor}
    reference: self.random_(generator=generator(*state(seed, base, offset)))

  # The references of the next four only state the distribution. `captured_draw.rs` draws, as their eager forms do.
  aclnnInplaceRandomTensor:
    source: *random
    since: '8.5'
    params: {self: out tensor, low: int64, high: int64, seed: tensor, base: tensor, offset: int64}
    types: *numbers
    require:
      - {that: low < high, else: 'the range from {low} to {high} is empty'}
    dry_run: false
    reference: self.random_(low, high, generator=generator(*state(seed, base, offset)))

  aclnnInplaceUniformTensor:
    source: ops-math/random/dsa_random_uniform/op_host/op_api/aclnn_uniform.cpp
    since: '8.5'
    params: {self: out tensor, low: double, high: double, seed: tensor, base: tensor, offset: uint64}
    types: {self: [floats, integers], seed|base: [i64, u64]}
    require:
      - {that: low <= high, else: 'the range from {low} to {high} is empty'}
    dry_run: false
    reference: (self if self.is_floating_point() else self.double()).uniform_(low, high, generator=generator(*state(seed, base, offset)))

  aclnnInplaceNormalTensor:
    source: ops-math/random/dsa_random_normal/op_host/op_api/aclnn_normal.cpp
    since: '8.5'
    params: {self: out tensor, mean: float, std: float, seed: 'i64[1]', base: 'i64[1]', offset: int64}
    types: *numbers
    require:
      - {that: std >= 0, else: '`std` must not be negative, got {std}'}
    dry_run: false
    reference: self.double().normal_(mean, std, generator=generator(*state(seed, base, offset)))

  aclnnMultinomialTensor:
    source: ops-math/random/stateless_sample_multinomial/op_api/aclnn_multinomial.cpp
    since: '8.5'
    params:
      self: T[*rows{0..1}, C]
      count: int64
      replacement: bool
      seed: tensor
      base: tensor
      offset: int64
      out: out i64[*rows, count]
    types: {T: [floats]}
    require:
      - {that: count > 0 and (replacement or count <= C), else: 'cannot draw {count} of {C} categories'}
      - {that: C <= 16777216, else: 'there can be at most 16777216 categories, got {C}'}
    dry_run: false
    reference: torch.multinomial(self, count, replacement, generator=generator(*state(seed, base, offset)))

  aclnnStatelessExponentialTensor:
    source: ops-math/random/stateless_exponential/op_api/aclnn_stateless_exponential.cpp
    # Unverified: no release branch that was read has it.
    since: '9.2'
    chips: [950]
    params: {self: mut tensor, seed: 'i64[1]', base: 'i64[N]', offset: int64, rate: double}
    types: {self: [f32, f16, bf16]}
    require:
      - {that: rate > 0, else: '`rate` must be above 0, got {rate}'}
    dry_run: false
    reference: self.exponential_(rate, generator=generator(*state(seed, base, offset)))
