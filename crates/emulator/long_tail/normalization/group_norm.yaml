format: 2
doc: Normalisation over groups of channels, alone or followed by a swish, and its gradients.
emulate:
  aclnnGroupNorm:
    source: ops-nn/norm/group_norm/op_host/op_api/aclnn_group_norm.cpp
    params:
      self: T[N, C, *rest]
      weight: T[C]?
      bias: T[C]?
      batch: int64
      channels: int64
      plane: int64
      groups: int64
      eps: double
      out: out T[N, C, *rest]
      mean: out T[N, groups]
      rstd: out T[N, groups]
    types: {T: &floats [f32, f16, bf16]}
    layouts: {self|out: [ND, NC, NCL, NCHW, NCDHW]}
    require:
      - &groups {that: groups > 0 and C % groups == 0, else: '`groups` must divide the {C} channels, got {groups}'}
      - &eps {that: eps > 0, else: '`eps` must be positive'}
      - {that: '[batch, channels, plane] == [N, C, prod(rest)]', else: '`batch`, `channels` and `plane` must be those of {self}'}
    reference: forward(self, weight, bias, groups, eps)

  aclnnGroupNormBackward:
    source: ops-nn/norm/group_norm_grad/op_host/op_api/aclnn_group_norm_backward.cpp
    params:
      grad: tensor
      self: tensor
      mean: tensor
      rstd: tensor
      weight: tensor?
      N: int64
      C: int64
      plane: int64
      groups: int64
      mask: bool[3]
      grad_input: out tensor?
      grad_weight: out tensor?
      grad_bias: out tensor?
    types: {grad|mean: *floats}
    let: {T: dtype(grad), S: dtype(mean)}
    require:
      - that: (grad_input or not mask[0]) and (grad_weight or not mask[1]) and (grad_bias or not mask[2])
        status: 161001
        else: each gradient that `mask` asks for is required
      - *groups
      - {that: C / groups <= 8000 and C <= 240000, on: [A2, A3], else: 'at most 240000 channels, and 8000 in a group'}
      - {that: 'dtype(self) == T and (not mask[0] or dtype(grad_input) == T)', else: '`self` and its gradient must have dtype {T}'}
      - {that: S == T, on: [A2, A3], else: '`mean` must have dtype {T}, got {S}'}
      - {that: S == T or S == f32, else: '`mean` must have dtype {T} or f32, got {S}'}
      - that: dtype(rstd) == S and (not weight or dtype(weight) == S) and (not mask[1] or dtype(grad_weight) == S) and (not mask[2] or dtype(grad_bias) == S)
        else: '`rstd`, `weight` and the gradients of the parameters must have dtype {S}'
      - {that: numel(grad) == N * C * plane and numel(self) == numel(grad), else: '`grad` and `self` must have {N * C * plane} elements'}
      - &statistics {that: numel(mean) == N * groups and numel(rstd) == N * groups, else: '`mean` and `rstd` must have {N * groups} elements'}
      - {that: not weight or numel(weight) == C, else: '`weight` must have {C} elements'}
    reference: wanted(mask, backward(grad, self, mean, rstd, weight, [N, C, plane], groups))

  aclnnGroupNormSilu:
    source: ops-nn/norm/group_norm_silu/op_host/op_api/aclnn_group_norm_silu.cpp
    params:
      self: T[N, C, *rest]
      weight: W[C]?
      bias: B[C]?
      groups: int64
      eps: double
      out: out T[N, C, *rest]
      mean: out tensor
      rstd: out tensor
    types: {T: *floats, W: [T, f32], B: [T, f32]}
    require:
      - {that: not (weight and bias) or W == B, else: '`weight` and `bias` must have one dtype'}
      - *groups
      - *eps
      - {that: N > 0 and C > 0, on: [A2, A3], else: '`self` needs a batch and channels, got {self}'}
      - {that: dtype(mean) == T and dtype(rstd) == T, on: [A2, A3], else: '`mean` and `rstd` must have dtype {T}'}
    reference: forward(self, weight, bias, groups, eps, 1.0)

  aclnnGroupNormSiluV2:
    extends: aclnnGroupNormSilu
    params: {eps: same, activates: bool}
    reference: forward(self, weight, bias, groups, eps, 1.0 if activates else None)

  aclnnGroupNormSwish:
    source: ops-nn/norm/group_norm_swish/docs/aclnnGroupNormSwish.md
    params:
      self: T[N, C, *rest]
      weight: W[C]
      bias: W[C]
      groups: int64
      data_format: str?
      eps: double
      activates: bool
      scale: double
      out: out T[N, C, *rest]
      mean: out W[N, groups]
      rstd: out W[N, groups]
    types: {T: *floats, W: [T, f32]}
    strided: []
    require:
      - *groups
      - &format {that: '(data_format ?? "NCHW") == "NCHW"', lacks: true, else: 'the format {data_format} is not emulated'}
    reference: forward(self, weight, bias, groups, eps, scale if activates else None)

  aclnnGroupNormSwishGrad:
    source: ops-nn/norm/group_norm_swish_grad/docs/aclnnGroupNormSwishGrad.md
    params:
      grad: T[N, C, *rest]
      mean: tensor
      rstd: tensor
      self: T[N, C, *rest]
      weight: T[C]
      bias: T[C]
      groups: int64
      data_format: str?
      scale: double
      wants_weight: bool
      wants_bias: bool
      grad_input: out T[N, C, *rest]
      grad_weight: out tensor
      grad_bias: out tensor
    types: {T: *floats}
    strided: []
    require: [*groups, *format, *statistics]
    reference: wanted([True, wants_weight, wants_bias], swish_backward(grad, self, mean, rstd, weight, bias, groups, scale))
