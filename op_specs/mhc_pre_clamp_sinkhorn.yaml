format: 2
name: npu_mhc_pre_clamp_sinkhorn
doc: |
  `npu_mhc_pre_sinkhorn`, with the residual logits clamped before the Sinkhorn iteration.

  Bounds of 0 and 0 turn clamping off. No CANN release is known to have this operator, so on an NPU
  it is composed, unless a custom operator package supplies it.
types: {T: [f16, bf16, f32]}
args:
  x: T[*tokens{1..2}, N, C]
  phi: f32[K, N * C]
  alpha: f32[3]
  bias: f32[K]
  hc_mult: {is: int = 4, doc: 'The number of streams, `N`.'}
  num_iters: int = 20
  hc_eps: float = 1e-6
  norm_eps: float = 1e-6
  out_flag: {is: bool = true, doc: Whether to save what the backward needs.}
  clamp_min: float = 0.0
  clamp_max: float = 0.0
let:
  K: N * N + 2 * N
  steps: 2 * num_iters
  # An A2 or A3 takes rank 4 only.
  batched: if len(tokens) == 1 then [1, *tokens] else tokens
require:
  - {that: N > 0 and C > 0, else: 'the last two dimensions of `x` must not be empty, got {x}'}
  - {that: hc_mult == N, else: '`hc_mult` must be the number of streams in `x`, {N}, got {hc_mult}'}
  - {that: num_iters >= 1 and num_iters <= 10000, else: '`num_iters` must be from 1 to 10000, got {num_iters}'}
  - {that: hc_eps >= 0, else: '`hc_eps` must not be negative, got {hc_eps}'}
  - {that: norm_eps >= 0, else: '`norm_eps` must not be negative, got {norm_eps}'}
  - {that: clamp_min <= clamp_max, else: '`clamp_min` must not be above `clamp_max`, got {clamp_min} and {clamp_max}'}
outputs:
  h_in: {is: 'T[*tokens, C]', tolerance: {hardware: 2e-3}}
  h_post: {is: 'f32[*tokens, N]', tolerance: {hardware: 2e-3}}
  h_res: {is: 'f32[*tokens, N * N]', doc: 'The mixing matrix, row by row.', tolerance: {hardware: 2e-3}}
  h_pre:
    is: f32[*tokens, N]
    doc: The weights of `h_in`.
    when: out_flag
    else: [0]
    tolerance: {hardware: 2e-3}
  hc_before_norm:
    is: f32[*tokens, K]
    doc: '`phi @ v`.'
    when: out_flag
    else: [0]
    tolerance: {hardware: 2e-3}
  inv_rms:
    is: f32[*tokens, 1]
    doc: '`r`.'
    when: out_flag
    else: [0]
    tolerance: {hardware: 2e-3}
  sum_out:
    is: f32[steps, *tokens, N]
    doc: The row or column sums of each Sinkhorn step.
    when: out_flag
    else: [0]
    tolerance: {hardware: 2e-3}
  norm_out:
    is: f32[steps, *tokens, N, N]
    doc: The matrix after each step.
    when: out_flag
    else: [0]
    tolerance: {hardware: 2e-3}
    unwritten: [{on: [A2, A3], from: 1, step: 2}]
  h_res_logits:
    is: f32[steps, *tokens, N, N]
    doc: Its first slice is the logits before clamping. The others are zero on the CPU.
    when: out_flag
    else: [0]
    tolerance: {hardware: 2e-3}
    unwritten: [{on: [A2, A3], from: 1}]
split: [tokens]
reference: crate::reference::mhc_pre_clamp_sinkhorn
cpu: crate::cpu::mhc_pre_clamp_sinkhorn
composed: crate::composed::mhc_pre_clamp_sinkhorn
backward:
  op: npu_mhc_pre_clamp_sinkhorn_backward
  saving: {out_flag: true}
  args: {grad_h_in: grad(h_in), grad_h_post: grad(h_post), grad_h_res: grad(h_res)}
  gives: {x: grad_x, phi: grad_phi, alpha: grad_alpha, bias: grad_bias}
aclnn:
  - name: aclnnMhcPreClampSinkhorn
    header: aclnnop/aclnn_mhc_pre_clamp_sinkhorn.h
    source: ChunnX/ops-transformer/mhc/mhc_pre_clamp_sinkhorn
    custom_package: true
    chips: [A2, A3]
    types: {T: [f16, bf16]}
    params:
      x: T[*tokens{1..2}, N, C] = view(x, [*batched, N, C])
      phi: f32[K, N * C]
      alpha: f32[3]
      bias: f32[K]
      hc_mult: int64
      num_iters: int64
      hc_eps: double
      norm_eps: double
      out_flag: bool
      # Some forks put the bounds after `bias`, as floats, under the same symbol.
      clamp_min: double
      clamp_max: double
      h_in: T[*tokens, C] = view(h_in, [*batched, C])
      h_post: f32[*tokens, N] = view(h_post, [*batched, N])
      h_res: f32[*tokens, N * N] = view(h_res, [*batched, N * N])
      h_pre:
        is: f32[*tokens, N] = view(h_pre, [*batched, N])
        when: out_flag
        else: any
      hc_before_norm:
        is: f32[*tokens, K] = view(hc_before_norm, [*batched, K])
        when: out_flag
        else: any
      inv_rms:
        is: f32[*tokens, 1] = view(inv_rms, [*batched, 1])
        when: out_flag
        else: any
      sum_out:
        is: f32[steps, *tokens, N] = view(sum_out, [steps, *batched, N])
        when: out_flag
        else: any
      norm_out:
        is: f32[steps, *tokens, N, N] = view(norm_out, [steps, *batched, N, N])
        when: out_flag
        else: any
      h_res_logits:
        is: f32[steps, *tokens, N, N] = view(h_res_logits, [steps, *batched, N, N])
        when: out_flag
        else: any
    let:
      K: N * N + 2 * N
      steps: 2 * num_iters
    require:
      - {that: N == 4 and hc_mult == 4, else: 'there must be 4 streams, got {N} and `hc_mult` {hc_mult}'}
      - {that: num_iters == 20, else: '`num_iters` must be 20, got {num_iters}'}
      - {that: len(tokens) == 2, on: [A2, A3], else: '`x` must have rank 4, got {x}'}
      - that: C > 0 and C % 128 == 0 and C <= 100000
        on: [A2, A3]
        else: 'the last dimension of `x` must be a multiple of 128 up to 100000, got {C}'
      - that: >-
          contiguous(h_in) and contiguous(h_post) and contiguous(h_res) and contiguous(h_pre)
          and contiguous(hc_before_norm) and contiguous(inv_rms) and contiguous(sum_out) and contiguous(norm_out)
          and contiguous(h_res_logits)
        else: the outputs must be contiguous
samples:
  sizes:
    - {tokens: [2, 3], N: 4, C: 128}
    - {tokens: [5], N: 4, C: 256}
    - {tokens: [19], N: 4, C: 37}
    - {tokens: [1, 3], N: 3, C: 20, hc_mult: 3}
    - {tokens: [2], N: 9, C: 5, hc_mult: 9}
    - {tokens: [3], N: 4, C: 4096}
    - {tokens: [1, 2], N: 4, C: 7168}
    - {tokens: [0], N: 4, C: 4096}
  vary:
    num_iters: [20, 1]
    hc_eps: [1e-6, 0.125]
    norm_eps: [1e-6, 0.5]
    out_flag: [true, false]
    clamp_min: [0, -1, -30]
    clamp_max: [0, 1, 30]
  # Logits near a deviation of 1, where a chip's approximate backward is close to the exact one.
  fill:
    phi: normal(0, 1 / sqrt(N * C))
    alpha: uniform(0.5, 1)
    bias: normal(0, 0.5)
  refused:
    - {set: {hc_mult: 2}, says: number of streams}
    - {set: {num_iters: 0}, says: '`num_iters` must be'}
    - {set: {tokens: []}, says: rank 3 to 4}
    - {set: {norm_eps: -1}, says: must not be negative}
    - {set: {clamp_min: 1, clamp_max: -1}, says: must not be above}
