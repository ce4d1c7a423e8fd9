format: 2
doc: Some functions of an operator package.
emulate:
  aclnnBlur:
    source: blur/op_api/aclnn_blur.cpp
    since: '9.0'
    chips: [A2, A3]
    params: {self: tensor, size: int64, cyclic: bool, out: out tensor}
    types: {self|out: {all: [f32, f16], since 9.1: [bf16]}}
    formats: plain
    layouts: {self|out: [NCHW, NHWC]}
    let: {half: size / 2}
    require:
      - {that: size % 2 == 1, else: '`size` must be odd, got {size}'}
      - {that: not cyclic, lacks: true, else: a cyclic blur is not emulated}
    idle: numel(self) == 0
    reference: F.avg_pool2d(self, size, 1, size // 2)
    in_place: aclnnInplaceBlur
  aclnnBlurV2:
    extends: aclnnBlur
    params: {size: same, gain: float}
    reference: gain * F.avg_pool2d(self, size, 1, size // 2)
  aclnnSample:
    custom_package: true
    refuses_empty: [A2]
    params: {self: 'f32[N]', seed: int64, offset: int64, kept: found tensor, count: 'out i64[]?'}
    strided: []
    dry_run: false
    reference: (kept := self[torch.rand(self.shape, generator=generator(seed, offset)) < 0.5]), len(kept)
  aclnnNeg:
    fallback: true
    params: {self: tensor, out: out tensor}
    reference: -self
