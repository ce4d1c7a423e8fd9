format: 2
doc: Rounds to the values of a quantised type, and says which elements were in its range.
emulate:
  aclnnFakeQuantPerTensorAffineCachemask:
    source: ops-nn/quant/fake_quant_affine_cachemask/op_api
    params:
      self: T[*sizes]
      scale: tensor
      zero_point: tensor
      enabled: float
      least: int64
      most: int64
      out: out tensor
      mask: out (bool)[*sizes]
    types: {T: [f32, f16], scale: [f32, f16], zero_point: [i32]}
    require:
      - &range {that: least <= most, else: 'the range from {least} to {most} is empty'}
      - {that: numel(scale) == 1 and numel(zero_point) == 1, else: '`scale` and `zero_point` must have one element each'}
    reference: fake_quantize(self, scale.sum(), zero_point.sum(), least, most) if enabled >= 1 else (self, torch.ones_like(mask))

  aclnnFakeQuantPerChannelAffineCachemask:
    source: ops-nn/quant/fake_quant_affine_cachemask/op_api
    params:
      self: T[*sizes]
      scale: S[C]
      zero_point: Z[C]
      axis: int64
      least: int64
      most: int64
      out: out tensor
      mask: out (bool)[*sizes]
    types: {T: [f32, f16], S: [f32, f16], Z: [i32, f32, f16]}
    require:
      - *range
      - {that: 'axis >= -len(sizes) and axis < len(sizes) and sizes[axis] == C', else: 'axis {axis} of `self` must have {C} channels, got {self}'}
    reference: '[each.movedim(-1, axis) for each in fake_quantize(self.movedim(axis, -1), scale, zero_point, least, most)]'
