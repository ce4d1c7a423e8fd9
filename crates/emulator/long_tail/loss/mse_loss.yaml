format: 2
doc: The squared error, and its gradient.
emulate:
  aclnnMseLoss:
    source: ops-nn/loss/mse_loss/op_api/aclnn_mse_loss.cpp
    params: {self: tensor, target: tensor, reduction: int64, out: out tensor}
    types: {self|target|out: [f32, f16, bf16]}
    require:
      - &reduction {that: 'reduction in [0, 1, 2]', else: '`reduction` must be 0, 1 or 2, got {reduction}'}
    reference: aten.mse_loss(self, target, reduction)

  aclnnMseLossBackward:
    source: ops-nn/loss/mse_loss_grad_v2/op_host/op_api/aclnn_mse_loss_backward.cpp
    params: {grad: tensor, self: tensor, target: tensor, reduction: int64, out: out tensor}
    types: {self|out: [f32, f16, bf16]}
    require:
      - *reduction
      - {that: dtype(grad) == dtype(self) and dtype(target) == dtype(self), else: the inputs must have one dtype}
    reference: aten.mse_loss_backward(*torch.broadcast_tensors(grad, self, target), reduction)
