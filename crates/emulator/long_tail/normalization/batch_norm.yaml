format: 2
doc: Batch normalisation, and its gradients.
emulate:
  aclnnBatchNorm:
    source: ops-nn/norm/batch_norm_v3/op_host/op_api/aclnn_batch_norm.cpp
    params:
      input: tensor
      weight: tensor?
      bias: tensor?
      running_mean: mut tensor?
      running_var: mut tensor?
      training: bool
      momentum: double
      eps: double
      out: out tensor
      save_mean: out tensor?
      save_invstd: out tensor?
    types: {input|weight|bias|running_mean|running_var|out|save_mean|save_invstd: [f32, f16, bf16]}
    formats: plain
    layouts: {input|out: &channels_last {all: [any], 950: [NHWC, NDHWC]}}
    require:
      - {that: not training or save_mean and save_invstd, status: 161001, else: training needs `save_mean` and `save_invstd`}
    reference: forward(input, weight, bias, running_mean, running_var, training, momentum, eps)

  aclnnBatchNormBackward:
    source: ops-nn/norm/batch_norm_grad_v3/op_host/op_api/aclnn_batch_norm_backward.cpp
    params:
      grad: tensor
      input: tensor
      weight: tensor?
      running_mean: tensor?
      running_var: tensor?
      save_mean: tensor?
      save_invstd: tensor?
      training: bool
      eps: double
      mask: bool[3]
      grad_input: out tensor?
      grad_weight: out tensor?
      grad_bias: out tensor?
    types:
      grad|weight|running_mean|running_var|save_mean|save_invstd|grad_input|grad_weight|grad_bias: [f32, f16, bf16]
    formats: plain
    layouts: {grad|input|grad_input: *channels_last}
    idle: numel(input) == 0 or numel(grad) == 0
    require:
      - {that: dtype(input) == dtype(grad) and shape(input) == shape(grad), else: '`grad` must be like {input}, got {grad}'}
      - that: (grad_input or not mask[0]) and (grad_weight or not mask[1]) and (grad_bias or not mask[2])
        status: 161001
        else: each gradient that `mask` asks for is required
    reference: backward(grad, input, weight, running_mean, running_var, save_mean, save_invstd, training, eps, mask)

  aclnnFastBatchNormBackward:
    extends: aclnnBatchNormBackward
    source: ops-nn/norm/batch_norm_grad_v3/op_host/op_api/aclnn_fast_batch_norm_backward.cpp
    since: '8.5'
    # `version` chooses among kernels.
    params: {mask: same, version: int32}
    layouts:
