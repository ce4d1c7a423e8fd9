format: 2
name: npu_mhc_post_backward
doc: |
  The gradients of `npu_mhc_post`.
types: {T: [f16, bf16, f32]}
args:
  grad_y: T[*tokens{1..2}, N, C]
  x: T[*tokens, N, C]
  h_res: f32[*tokens, N, N] | [*tokens, N * N]?
  h_out: T[*tokens, C]
  h_post: f32[*tokens, N]
outputs:
  grad_x: T[*tokens, N, C]
  grad_h_res: {is: 'f32[*tokens, N, N]', doc: 'Square, whatever `h_res` is.', summed: true, tolerance: {floor: tensor}}
  grad_h_out: T[*tokens, C]
  grad_h_post: {is: 'f32[*tokens, N]', summed: true, tolerance: {floor: tensor}}
idle: numel(x) == 0
split: [tokens, C]
reference: crate::reference::mhc_post_backward
cpu: crate::cpu::mhc_post_backward
composed: crate::composed::mhc_post_backward
aclnn:
  - name: aclnnMhcPostBackward
    header: aclnnop/aclnn_mhc_post_backward.h
    source: ops-transformer/mhc/mhc_post_backward
    since: 9.0.0
    library: transformer
    chips: [A2, A3, 950]
    refuses_empty: [A2, A3, 950]
    types: {T: [f16, bf16]}
    params:
      grad_y: T[*tokens{1..2}, N, C]
      x: T[*tokens, N, C]
      h_res: f32[*tokens, N, N]? = view(h_res, [*tokens, N, N])
      h_out: T[*tokens, C]
      h_post: f32[*tokens, N]
      grad_x: T[*tokens, N, C]
      grad_h_res: f32[*tokens, N, N]
      grad_h_out: T[*tokens, C]
      grad_h_post: f32[*tokens, N]
    strided: {since 9.2: [grad_x, grad_h_res, grad_h_out, grad_h_post]}
    require:
      - {that: h_res, on: [A2, A3], status: 161001, else: '`h_res` must be given'}
      - {that: N == 4, on: [A2, A3], else: 'there must be 4 streams, got {N}'}
      - {that: 'N in [4, 6, 8]', on: [950], else: 'there must be 4, 6 or 8 streams, got {N}'}
      - that: C % 128 == 0 and C <= 100000
        on: [A2, A3]
        else: 'the last dimension of `x` must be a multiple of 128 up to 100000, got {C}'
