format: 2
name: npu_mhc_pre_sinkhorn_backward
doc: |
  The gradients of `npu_mhc_pre_sinkhorn`, from what it saved with `out_flag`.

  They are exact on the CPU. A chip's are approximate, and drift as the logits grow well beyond 1.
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
  hc_eps: float = 1e-6
let:
  K: N * N + 2 * N
  # An A2 or A3 takes rank 4 only.
  batched: if len(tokens) == 1 then [1, *tokens] else tokens
require:
  - {that: N > 0 and C > 0, else: 'the last two dimensions of `x` must not be empty, got {x}'}
  - {that: steps > 0 and steps % 2 == 0, else: '`sum_out` must hold two slices for each iteration, got {steps}'}
outputs:
  grad_x: {is: 'T[*tokens, N, C]', tolerance: {hardware: 2e-3}}
  grad_phi: {is: 'f32[K, N * C]', summed: true, tolerance: {hardware: 2e-3, floor: tensor}}
  # Three sums over every token, which now and then all cancel to a small part of their terms.
  grad_alpha: {is: 'f32[3]', summed: true, tolerance: {cpu: 1e-4, hardware: 2e-3, floor: tensor}}
  grad_bias: {is: 'f32[K]', summed: true, tolerance: {hardware: 2e-3, floor: tensor}}
idle: prod(tokens) == 0
split: [tokens]
reference: crate::reference::mhc_pre_sinkhorn_backward
cpu: crate::cpu::mhc_pre_sinkhorn_backward
composed: crate::composed::mhc_pre_sinkhorn_backward
aclnn:
  - name: aclnnMhcPreSinkhornBackward
    header: aclnnop/aclnn_mhc_pre_sinkhorn_backward.h
    source: ops-transformer/mhc/mhc_pre_sinkhorn_backward
    since: 9.1.0
    library: transformer
    chips: [A2, A3, 950]
    types: {T: [f16, bf16]}
    params:
      grad_h_in: T[*tokens{1..2}, C] = view(grad_h_in, [*batched, C])
      grad_h_post: f32[*tokens, N] = view(grad_h_post, [*batched, N])
      grad_h_res: f32[*tokens, N, N] | [*tokens, N * N] = view(grad_h_res, [*batched, N, N])
      x: T[*tokens, N, C] = view(x, [*batched, N, C])
      phi: f32[K, N * C]
      alpha: f32[3]
      bias: f32[K]
      h_pre: f32[*tokens, N] = view(h_pre, [*batched, N])
      hc_before_norm: f32[*tokens, K] = view(hc_before_norm, [*batched, K])
      inv_rms: f32[*tokens, 1] = view(inv_rms, [*batched, 1])
      sum_out: f32[steps, *tokens, N] = view(sum_out, [steps, *batched, N])
      norm_out: f32[steps, *tokens, N, N] = view(norm_out, [steps, *batched, N, N])
      hc_eps: double
      grad_x: T[*tokens, N, C] = view(grad_x, [*batched, N, C])
      grad_phi: f32[K, N * C]
      grad_alpha: f32[3]
      grad_bias: f32[K]
    strided: {since 9.2: [grad_x, grad_phi, grad_alpha, grad_bias]}
    let:
      K: N * N + 2 * N
    require:
      - {that: N == 4, on: [A2, A3], else: 'there must be 4 streams, got {N}'}
      - {that: N > 0 and N <= 8, on: [950], else: 'there must be 1 to 8 streams, got {N}'}
      - {that: len(tokens) == 2, on: [A2, A3], else: '`x` must have rank 4, got {x}'}
      - that: C > 0 and C % 128 == 0 and C < 100000
        else: 'the last dimension of `x` must be a multiple of 128 below 100000, got {C}'
      - {that: steps == 40, status: 561103, else: 'the forward must have run 20 iterations, got {steps / 2}'}
