format: 2
name: npu_moe_gating_top_k_backward
doc: The gradient of `npu_moe_gating_top_k` with respect to its logits. The choice of experts counts as constant.
types: {T: [f16, bf16, f32]}
args:
  x_norm: {is: 'f32[M, E]', doc: The forward's `norm_out`.}
  grad_y: T[M, K]
  expertIdx: i32[M, K]
keywords:
  renorm: int = 0
  norm_type: int = 0
  routed_scaling_factor: float = 1.0
  eps: float = 1e-20
require:
  - {that: 'norm_type in [0, 1]', lacks: true, else: '`norm_type` must be 0 or 1, got {norm_type}'}
  - {that: 'renorm in [0, 1]', else: '`renorm` must be 0 or 1, got {renorm}'}
  - {that: K >= 1 and K <= E, else: 'each token must have from 1 to {E} experts, got {K}'}
  - {that: 'within(expertIdx, [E])', else: 'each of `expertIdx` must be from 0 to below {E}'}
outputs:
  grad_x: T[M, E]
split: [M]
reference: crate::reference::moe_gating_top_k_backward
cpu: crate::cpu::moe_gating_top_k_backward
aclnn:
  - name: aclnnMoeGatingTopKBackward
    header: aclnnop/aclnn_moe_gating_top_k_backward.h
    source: ops-transformer/moe/moe_gating_top_k_backward
    # Unverified: the torch_npu for 9.1 is the first to call it.
    since: 9.1.0
    library: transformer
    chips: [A2, A3, 950]
    refuses_empty: [A2, A3, 950]
    inherit: true
    params:
      x_norm: tensor
      grad_y: tensor
      expertIdx: tensor
      renorm: int64
      norm_type: int64
      routed_scaling_factor: double
      eps: double
      grad_x: tensor
    require:
      - {that: norm_type == 1, status: 561002, else: '`norm_type` must be 1: a softmax has no gradient'}
      - {that: E >= 2 and E <= 2048, status: 561002, else: 'there must be from 2 to 2048 experts, got {E}'}
