format: 2
doc: Losses over classes, and their gradients.
emulate:
  aclnnNLLLoss2d:
    source: ops-nn/loss/nll_loss/op_api/aclnn_nll_loss2d.cpp
    params:
      self: T[N, C, H, W]
      target: I[N, H, W]
      weight: T[C]
      reduction: int64
      ignore_index: int64
      out: out tensor
      total_weight: out tensor
    types: {T: &floats [f32, f16, bf16], I: [i64, i32, u8], out|total_weight: [floats, complex]}
    require:
      - &reduction {that: 'reduction in [0, 1, 2]', else: '`reduction` must be 0, 1 or 2, got {reduction}'}
      - {that: 'if reduction == 0 then shape(out) == [N, H, W] else numel(out) == 1', else: '`out` must have the shape of `target`, or one element if it is reduced, got {out}'}
      - &total {that: numel(total_weight) == 1, else: '`total_weight` must have one element, got {total_weight}'}
    dry_run: false
    reference: shaped(aten.nll_loss2d_forward(self, target.long(), weight, reduction, ignore_index), out, total_weight)

  aclnnNLLLoss2dBackward:
    source: ops-nn/loss/nll_loss_grad/op_api/aclnn_nll_loss2d_backward.cpp
    params:
      grad: T[*losses]
      self: T[N, C, H, W]
      target: I[N, H, W]
      weight: T[*classes]
      reduction: int64
      ignore_index: int64
      total_weight: T[*total]
      out: out T[N, C, H, W]
    types: {T: *floats, I: [i64, i32, u8]}
    require:
      - *reduction
      - *total
      - {that: 'if reduction == 0 then losses == [N, H, W] else len(losses) <= 1 and prod(losses) == 1', else: '`grad` must have the shape of the loss, got {grad}'}
      - {that: prod(classes) == C, else: '`weight` must have {C} elements, got {weight}'}
    dry_run: false
    reference: nll_gradient(grad, self, target.long(), weight.flatten(), reduction, ignore_index, total_weight)

  aclnnMultilabelMarginLoss:
    source: ops-nn/loss/multilabel_margin_loss/op_api/aclnn_multilabel_margin_loss.cpp
    params: {self: tensor, target: tensor, reduction: int64, out: out tensor, is_target: out tensor}
    types: {self: *floats, target: [i64, i32]}
    let: {width: 'if rank(self) == 0 then 1 else shape(self)[-1]'}
    require:
      - {that: dtype(out) == dtype(self) and dtype(is_target) == dtype(self), else: 'the outputs must have dtype {dtype(self)}'}
      - {that: rank(self) <= 2 and width > 0, else: '`self` must be a row or a matrix, with one class or more, got {self}'}
      - {that: 'if rank(self) == 2 then shape(target) == shape(self) else rank(target) <= 1 and numel(target) == width', else: '`target` must have shape {shape(self)}, got {target}'}
      - {that: 'if rank(self) == 2 and reduction == 0 then shape(out) == shape(self)[:1] else rank(out) <= 1 and numel(out) == 1', else: '`out` must have a value for each row, or one if it is reduced, got {out}'}
      - {that: shape(is_target) == shape(target) or numel(self) + numel(is_target) == 0, else: '`is_target` must have shape {shape(target)}, got {is_target}'}
    idle: numel(self) == 0
    dry_run: false
    reference: shaped(aten.multilabel_margin_loss_forward(self, target.long(), reduction if reduction in (0, 1) else 2), out, is_target)

  aclnnSoftmaxCrossEntropyWithLogits:
    source: ops-nn/activation/softmax_cross_entropy_with_logits/op_api/aclnn_softmax_cross_entropy_with_logits.cpp
    since: '8.5'
    params: {self: 'T[N, C]', labels: 'U[rows, columns]', loss: 'out T[*losses]', gradient: 'out T[*sizes]'}
    types: {T: *floats, U: *floats}
    idle: numel(self) == 0 or numel(labels) == 0
    reference: shaped([-(labels * self.log_softmax(1)).sum(1), self.softmax(1) - labels], loss, gradient)

  aclnnCrossEntropyLoss:
    source: ops-nn/loss/cross_entropy_loss
    chips: [A2, A3, 950]
    params:
      self: T[N, C]
      target: I[N]
      weight: f32[C]?
      reduction: str
      ignore_index: int64
      smoothing: double
      z_scale: double
      with_z_loss: bool
      loss: out T[*losses]
      log_prob: out T[N, C]
      z_loss: tensor
      lse: tensor
    types: {T: *floats, I: [i64, i32]}
    strided: []
    require:
      - &named {that: 'reduction in ["none", "mean", "sum"]', else: '`reduction` must be none, mean or sum, got {reduction}'}
      - &losses {that: 'prod(losses) == (if reduction == "none" then N else 1)', else: 'there must be a loss for each row, or one if they are reduced, got the shape {losses}'}
      - &smoothing {that: smoothing >= 0 and smoothing <= 1, else: '`smoothing` must be from 0 to 1, got {smoothing}'}
      - {that: z_scale == 0 and not with_z_loss, unreliable: true, else: 'CANN computes no z-loss, and leaves its outputs as they are'}
    dry_run: false
    reference: cross_entropy(self, target, weight, reduction, ignore_index, smoothing).view(loss.shape), self.log_softmax(1)

  aclnnCrossEntropyLossGrad:
    source: ops-nn/loss/cross_entropy_loss_grad
    chips: [A2, A3, 950]
    params:
      grad: T[*losses]
      log_prob: T[N, C]
      target: I[N]
      weight: f32[C]?
      grad_z_loss: tensor?
      lse: tensor?
      reduction: str
      ignore_index: int64
      smoothing: double
      z_scale: double
      out: out T[N, C]
    types: {T: *floats, I: [i64, i32]}
    strided: []
    require:
      - *named
      - *losses
      - *smoothing
      - {that: z_scale == 0, unreliable: true, else: CANN computes no z-loss}
    dry_run: false
    # Log-probabilities are logits too, and give the same gradient.
    reference: 'vjp(lambda logits: cross_entropy(logits, target, weight, reduction, ignore_index, smoothing).view(grad.shape), grad, log_prob)'
