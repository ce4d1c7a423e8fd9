format: 2
doc: Losses of each element and its target, and their gradients. A `reduction` of 1 takes the mean, and of 2 the sum.
emulate:
  aclnnL1Loss:
    source: ops-nn/loss/lp_loss/op_api/aclnn_l1_loss.cpp
    params: &forward {self: tensor, target: tensor, reduction: int64, out: out tensor}
    let: {common: 'cann_promote(dtype(self), dtype(target))'}
    types: {common: [f32, f16, bf16, i64]}
    require:
      - &reduction {that: 'reduction in [0, 1, 2]', else: '`reduction` must be 0, 1 or 2, got {reduction}'}
      - &casts {that: 'can_cast(common, dtype(out))', else: '`out` must be able to hold {common}, got {out}'}
      - {that: is_float(common) or reduction != 1, else: a mean needs floats}
      - {that: is_float(dtype(self)) or not is_float(common) or reduction != 0, else: 'with no reduction, `self` must be a float if `target` is'}
    reference: reduced((self - target).abs(), reduction)

  aclnnL1LossBackward:
    source: ops-nn/loss/l1_loss_grad/op_api/aclnn_l1_loss_backward.cpp
    params: &backward {grad: tensor, self: tensor, target: tensor, reduction: int64, out: out tensor}
    let: {common: 'cann_promote(cann_promote(dtype(grad), dtype(self)), dtype(target))'}
    types: {common: [f32, f16, bf16]}
    require: [*reduction, *casts]
    reference: spread(grad * (self - target).sign(), reduction)

  aclnnSmoothL1Loss:
    source: ops-nn/loss/smooth_l1_loss_v2/op_api/aclnn_smooth_l1_loss.cpp
    params: {self: tensor, target: tensor, reduction: int64, beta: float, out: out tensor}
    types: {self|target: &floats [f32, f16, bf16], out: [floats, complex]}
    require:
      - *reduction
      - &beta {that: beta >= 0, else: '`beta` must not be negative, got {beta}'}
    reference: reduced(aten.smooth_l1_loss(*torch.broadcast_tensors(self, target), 0, beta), reduction, out)

  aclnnSmoothL1LossBackward:
    source: ops-nn/loss/smooth_l1_loss_grad_v2/op_api/aclnn_smooth_l1_loss_backward.cpp
    params: {grad: tensor, self: tensor, target: tensor, reduction: int64, beta: float, out: out tensor}
    types: &all_floats {grad|self|target|out: *floats}
    require: [*reduction, *beta]
    reference: spread(grad * (((self - target) / beta).clamp(-1, 1) if beta else (self - target).sign()), reduction)

  aclnnSoftMarginLoss:
    source: ops-nn/loss/soft_margin_loss/op_api/aclnn_soft_margin_loss.cpp
    params: *forward
    types: {self|target|out: *floats}
    reference: reduced(F.softplus(-self * target), reduction)

  aclnnSoftMarginLossBackward:
    source: ops-nn/loss/soft_margin_loss_grad/op_api/aclnn_soft_margin_loss_backward.cpp
    params: *backward
    types: *all_floats
    reference: spread(-grad * target * torch.sigmoid(-self * target), reduction)

  aclnnMseLossOut:
    source: ops-nn/loss/mse_loss/op_api/aclnn_mse_loss_out.cpp
    params: *forward
    types: {self|target|out: *floats}
    require: [*reduction]
    idle: numel(self) == 0 or numel(target) == 0
    # It reduces the first axis alone.
    reference: '[torch.clone, lambda losses: losses.mean(0), lambda losses: losses.sum(0)][reduction]((self - target).square())'

  aclnnKlDiv:
    source: ops-math/math/kl_div_v2/op_api/aclnn_kl_div.cpp
    params: {self: tensor, target: tensor, reduction: int64, log_target: bool, out: out tensor}
    types: {self|target|out: *floats}
    require:
      - {that: 'reduction in [0, 1, 2, 3]', else: '`reduction` must be from 0 to 3, got {reduction}'}
    reference: kl_div(self, target, reduction, log_target, out)

  aclnnKlDivBackward:
    source: ops-nn/loss/kl_div_loss_grad/op_api/aclnn_kl_div_backward.cpp
    params: {grad: tensor, self: tensor, target: tensor, reduction: int64, log_target: bool, out: out tensor}
    types: *all_floats
    require:
      - that: broadcasts(shape(grad), broadcast(shape(self), shape(target)))
        else: '`grad` must broadcast to the shape of the losses, got {grad}'
    reference: kl_div_gradient(grad, self, target, reduction, log_target)

  aclnnKlDivTargetBackward:
    extends: aclnnKlDivBackward
    source: ops-nn/loss/kl_div_target_loss_grad/op_api/aclnn_kl_div_target_backward.cpp
    since: '9.0'
    formats: plain
    require:
      - &like_target {that: dtype(out) == dtype(target), else: '`out` must have dtype {dtype(target)}, got {out}'}
    reference: kl_div_target_gradient(grad, self, target, reduction, log_target)

  aclnnBinaryCrossEntropy:
    source: ops-nn/loss/binary_cross_entropy/op_api/aclnn_binary_cross_entropy.cpp
    params: {self: tensor, target: tensor, weight: tensor?, reduction: int64, out: out tensor}
    types: {self|target|weight|out: *floats}
    require:
      - &same_shape {that: shape(target) == shape(self), else: '`target` must have shape {shape(self)}, got {target}'}
      - that: not weight or dtype(target) == dtype(self) and dtype(weight) == dtype(self) and dtype(out) == dtype(self)
        else: with `weight`, all tensors must have one dtype
    reference: reduced(weighted(binary_cross_entropy(self, target), weight), reduction, out)

  aclnnBinaryCrossEntropyBackward:
    source: ops-nn/loss/binary_cross_entropy_grad/op_api/aclnn_binary_cross_entropy_backward.cpp
    params: {grad: tensor, self: tensor, target: tensor, weight: tensor?, reduction: int64, out: out tensor}
    types: {grad|self|target|weight|out: *floats}
    require:
      - *reduction
      - &like_self {that: shape(out) == shape(self), else: '`out` must have shape {shape(self)}, got {out}'}
    idle: numel(self) == 0
    reference: spread(weighted(grad * (self - target) / (self * (1 - self)).clamp(min=1e-12), weight), reduction)

  aclnnBinaryCrossEntropyWithLogits:
    source: ops-nn/loss/sigmoid_cross_entropy_with_logits_v2/op_api/aclnn_binary_cross_entropy_with_logits.cpp
    params: {self: tensor, target: tensor, weight: tensor?, pos_weight: tensor?, reduction: int64, out: out tensor}
    types: {self|target|out: *floats}
    require: [*reduction, *same_shape, *like_target]
    reference: reduced(weighted(aten.binary_cross_entropy_with_logits(self, target, None, pos_weight, 0), weight), reduction, out)

  aclnnBinaryCrossEntropyWithLogitsBackward:
    source: ops-nn/loss/sigmoid_cross_entropy_with_logits_grad_v2/op_api/aclnn_binary_cross_entropy_with_logits_backward.cpp
    params: {grad: tensor, self: tensor, target: tensor, weight: tensor?, pos_weight: tensor?, reduction: int64, out: out tensor}
    types: {grad|self|target|weight|pos_weight|out: *floats}
    require: [*reduction, *same_shape, *like_target, *like_self]
    idle: numel(self) == 0
    reference: spread(weighted(grad * ((1 - target) * self.sigmoid() - weighted(target * (-self).sigmoid(), pos_weight)), weight), reduction)
