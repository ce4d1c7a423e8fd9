format: 2
doc: Activations that are 0 within `lambd` of 0, and their gradients.
emulate:
  aclnnHardshrink:
    source: ops-nn/activation/hard_shrink/op_api/aclnn_hardshrink.cpp
    params: {self: tensor, lambd: scalar, out: out tensor}
    types: {self|out: [f32, f16, bf16]}
    reference: F.hardshrink(self, lambd)

  aclnnHardshrinkBackward:
    source: ops-nn/activation/hard_shrink_grad/op_api/aclnn_hardshrink_backward.cpp
    params: {grad: tensor, self: tensor, lambd: scalar, out: out tensor}
    types: {grad|self|out: [f32, f16, bf16]}
    idle: numel(grad) == 0 or numel(self) == 0
    reference: aten.hardshrink_backward(grad, self, lambd)

  aclnnSoftshrink:
    extends: aclnnHardshrink
    source: ops-nn/activation/softshrink/op_api/aclnn_softshrink.cpp
    require:
      - &not_negative {that: number(lambd) >= 0, else: '`lambd` must not be negative, got {lambd}'}
    reference: F.softshrink(self, lambd)

  aclnnSoftshrinkBackward:
    extends: aclnnHardshrinkBackward
    source: ops-nn/activation/soft_shrink_grad/op_api/aclnn_softshrink_backward.cpp
    require: [*not_negative]
    reference: aten.softshrink_backward(grad, self, lambd)

  aclnnShrink:
    source: ops-nn/activation/shrink/op_api/aclnn_shrink.cpp
    params: {self: tensor, lambd: scalar, bias: scalar, out: out tensor}
    types: {self|out: [f32, f16]}
    require: [*not_negative]
    reference: torch.where(self.abs() > lambd, self - bias * self.sign(), 0)
