format: 2
name: npu_mhc_pre_clamp_sinkhorn_backward
doc: |
  The gradients of `npu_mhc_pre_clamp_sinkhorn`, from what it saved with `out_flag`.

  A logit on a bound keeps its gradient.
types: {T: [f16, bf16, f32]}
args:
  grad_h_in: T[*tokens{1..2}, C]
  grad_h_post: f32[*tokens, N]
  grad_h_res: f32[*tokens, N, N] | [*tokens, N * N]
  x: T[*tokens, N, C]
  phi: f32[K, N * C]
  alpha: f32[3]
  bias: f32[K]
  h_pre: f32[*tokens, N]
  hc_before_norm: f32[*tokens, K]
  inv_rms: f32[*tokens, 1]
  sum_out: f32[steps, *tokens, N]
  norm_out: {is: 'f32[steps, *tokens, N, N]', doc: Its odd slices are not read.}
  h_res_logits: {is: 'f32[steps, *tokens, N, N]', doc: Only its first slice is read.}
  hc_eps: float = 1e-6
  clamp_min: float = 0.0
  clamp_max: float = 0.0
let:
  K: N * N + 2 * N
  # An A2 or A3 takes rank 4 only.
  batched: if len(tokens) == 1 then [1, *tokens] else tokens
require:
  - {that: N > 0 and C > 0, else: 'the last two dimensions of `x` must not be empty, got {x}'}
  - {that: steps > 0 and steps % 2 == 0, else: '`sum_out` must hold two slices for each iteration, got {steps}'}
  - {that: clamp_min <= clamp_max, else: '`clamp_min` must not be above `clamp_max`, got {clamp_min} and {clamp_max}'}
outputs:
  grad_x: {is: 'T[*tokens, N, C]', tolerance: {hardware: 2e-3}}
  grad_phi: {is: 'f32[K, N * C]', summed: true, tolerance: {hardware: 2e-3, floor: tensor}}
  # Three sums over every token, which now and then all cancel to a small part of their terms.
  grad_alpha: {is: 'f32[3]', summed: true, tolerance: {cpu: 1e-4, hardware: 2e-3, floor: tensor}}
  grad_bias: {is: 'f32[K]', summed: true, tolerance: {hardware: 2e-3, floor: tensor}}
idle: prod(tokens) == 0
split: [tokens]
reference: crate::reference::mhc_pre_clamp_sinkhorn_backward
cpu: crate::cpu::mhc_pre_clamp_sinkhorn_backward
composed: crate::composed::mhc_pre_clamp_sinkhorn_backward
aclnn:
  - name: aclnnMhcPreClampSinkhornBackward
    header: aclnnop/aclnn_mhc_pre_clamp_sinkhorn_backward.h
    source: ChunnX/ops-transformer/mhc/mhc_pre_clamp_sinkhorn_backward
    custom_package: true
    chips: [A2, A3]
    types: {T: [f16, bf16]}
    params:
      grad_h_in: T[*tokens{1..2}, C] = view(grad_h_in, [*batched, C])
      grad_h_post: f32[*tokens, N] = view(grad_h_post, [*batched, N])
      grad_h_res: f32[*tokens, N, N] = view(grad_h_res, [*batched, N, N])
      x: T[*tokens, N, C] = view(x, [*batched, N, C])
      phi: f32[K, N * C]
      alpha: f32[3]
      bias: f32[K]
      h_pre: f32[*tokens, N] = view(h_pre, [*batched, N])
      hc_before_norm: f32[*tokens, K] = view(hc_before_norm, [*batched, K])
      inv_rms: f32[*tokens, 1] = view(inv_rms, [*batched, 1])
      sum_out: f32[steps, *tokens, N] = view(sum_out, [steps, *batched, N])
      norm_out: f32[steps, *tokens, N, N] = view(norm_out, [steps, *batched, N, N])
      h_res_logits: f32[steps, *tokens, N, N] = view(h_res_logits, [steps, *batched, N, N])
      hc_eps: double
      # Doubles, as its one known caller passes them. A fork's own header has floats.
      clamp_min: double
      clamp_max: double
      grad_x: T[*tokens, N, C] = view(grad_x, [*batched, N, C])
      grad_phi: f32[K, N * C]
      grad_alpha: f32[3]
      grad_bias: f32[K]
    let:
      K: N * N + 2 * N
    require:
      - {that: N == 4, on: [A2, A3], else: 'there must be 4 streams, got {N}'}
      - {that: len(tokens) == 2, on: [A2, A3], else: '`x` must have rank 4, got {x}'}
      - that: C > 0 and C % 128 == 0 and C < 100000
        else: 'the last dimension of `x` must be a multiple of 128 below 100000, got {C}'
      - {that: steps == 40, status: 561103, else: 'the forward must have run 20 iterations, got {steps / 2}'}
