format: 2
doc: Dropout, with a mask that has a bit for each element.
# An offset is new in each call, so no dry run could be remembered. The rules say all that one would.
emulate:
  aclnnDropoutGenMask:
    source: ops-math/random/dsa_gen_bit_mask/op_host/op_api/aclnn_dropout_gen_mask.cpp
    params: {sizes: 'int[]', prob: double, seed: int64, offset: int64, mask: out tensor}
    types: {mask: [u8]}
    let: {mask_bytes: (prod(sizes) + 127) / 128 * 16}
    require:
      - &probability {that: prob >= 0 and prob <= 1, else: '`prob` must be from 0 to 1, got {prob}'}
      - &whole_mask {that: numel(mask) == mask_bytes, else: '`mask` must have {mask_bytes} bytes, got {mask}'}
    dry_run: false
    reference: drawn(mask, prob, generator(seed, offset))

  aclnnDropoutGenMaskV2:
    extends: aclnnDropoutGenMask
    params: {offset: same, prob_dtype: dtype}
    types: {prob_dtype: [f32, f16, bf16]}

  aclnnDropoutGenMaskV2Tensor:
    extends: aclnnDropoutGenMask
    since: '8.5'
    params: {seed: tensor, base: tensor, offset: same, prob_dtype: dtype}
    types: {prob_dtype: [f32, f16, bf16]}
    reference: drawn(mask, prob, generator(seed.item(), sum(base.flatten().tolist(), offset)))

  aclnnDropoutDoMask:
    source: ops-math/random/drop_out_do_mask/op_api/aclnn_dropout_do_mask.cpp
    params: {self: tensor, mask: tensor, prob: double, out: out tensor}
    types: &types {self: [f32, f16, bf16], mask: [u8]}
    let: &bytes {mask_bytes: (numel(self) + 127) / 128 * 16}
    require:
      - *probability
      - &like {that: 'shape(out) == shape(self) and can_cast(dtype(self), dtype(out))', else: '`out` must be like {self}, got {out}'}
      - {that: numel(mask) >= mask_bytes or numel(mask) == 0, else: '`mask` must have {mask_bytes} bytes or more, got {mask}'}
    idle: numel(self) == 0 or numel(mask) == 0
    dry_run: false
    reference: dropped(self, mask, prob)

  aclnnDropout:
    source: ops-math/random/dsa_gen_bit_mask/op_host/op_api/aclnn_dropout.cpp
    params: {self: tensor, prob: double, train: bool, seed: int64, offset: int64, out: out tensor, mask: out tensor}
    types: *types
    let: *bytes
    require: [*probability, *like, *whole_mask]
    dry_run: false
    reference: dropout(self, mask, prob if train else 0, generator(seed, offset))

  aclnnDropoutV3:
    extends: aclnnDropout
    source: ops-math/random/drop_out_v3/op_api/aclnn_dropout_v3.cpp
    since: '8.5'
    params: {self: same, noise_shape: tensor?, train: }
    require:
      - {that: not noise_shape, else: '`noise_shape` must be null'}
    reference: dropout(self, mask, prob, generator(seed, offset))

  aclnnDropoutV3Grad:
    source: ops-math/random/drop_out_v3_grad/op_api/aclnn_dropout_v3_grad.cpp
    since: '9.2'
    chips: [950]
    params: &backward {self: tensor, mask: tensor, scale: double, out: out tensor}
    types: *types
    let: *bytes
    require: [*like, *whole_mask]
    dry_run: false
    reference: scaled(self, mask, scale)

  aclnnDropoutBackward:
    source: ops-math/random/drop_out_do_mask/op_api/aclnn_dropout_backward.cpp
    params: *backward
    types: *types
    let: *bytes
    require:
      - *like
      - *whole_mask
      - {that: scale == 0 or scale >= 1, else: '`scale` must be 0, or 1 or more, got {scale}'}
    dry_run: false
    reference: scaled(self, mask, scale)

  aclnnMaskedScale:
    source: ops-math/math/masked_scale/op_api/aclnn_masked_scale.cpp
    since: '8.5'
    chips: [950]
    params: {self: 'T[*sizes]', mask: 'M[*sizes]', scale: float, out: 'out T[*sizes]'}
    types: {T: [f32, f16, bf16], M: [f32, f16, u8, i8]}
    formats: same
    reference: self * mask * scale
