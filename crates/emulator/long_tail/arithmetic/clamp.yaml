format: 2
doc: Each value, held between bounds that are tensors.
emulate:
  aclnnClampTensor:
    source: &source ops-math/conversion/clip_by_value_v2/op_api/aclnn_clamp.cpp
    params: {self: tensor, low: 'tensor?', high: 'tensor?', out: out tensor}
    let:
      common: promote(promote(dtype(self), dtype(low ?? self)), dtype(high ?? self))
    types: {common|out: [floats, integers]}
    require:
      - {that: low or high, status: 161001, else: '`low` or `high` must be given'}
      - &holds_it {that: 'can_cast(common, dtype(out))', else: 'a result of {common} cannot become {dtype(out)}'}
    reference: self.clamp(low, high)

  aclnnClampMinTensor:
    source: *source
    params: {self: tensor, bound: tensor, out: out tensor}
    let: {common: 'promote(dtype(self), dtype(bound))'}
    types: {common|out: [floats, integers]}
    require: [*holds_it]
    reference: self.clamp(min=bound)
    in_place: aclnnInplaceClampMinTensor

  aclnnClampMaxTensor:
    extends: aclnnClampMinTensor
    reference: self.clamp(max=bound)
    in_place: aclnnInplaceClampMaxTensor
