format: 2
name: npu_mhc_sinkhorn_backward
doc: |
  The gradient of `npu_mhc_sinkhorn`, from what it saved on the same device with `out_flag` 1.
args:
  grad_y: f32[*tokens{1..2}, N, N]
  norm: {is: 'f32[saved * N]', per: tokens}
  sum: {is: 'f32[saved]', per: tokens}
require:
  - {that: N <= 8, else: 'the matrices can have at most 8 rows, got {N}'}
  - that: if prod(tokens) == 0 then saved == 0 else saved > 0 and saved % (16 * prod(tokens)) == 0
    else: '`sum` must hold 16 values for each token and iteration, got {saved} for {prod(tokens)} tokens'
outputs:
  # Its terms cancel, so the error is small only beside the incoming gradient.
  grad_x: {is: 'f32[*tokens, N, N]', tolerance: {floor: tensor}}
split: [tokens]
reference: crate::reference::mhc_sinkhorn_backward
cpu: crate::cpu::mhc_sinkhorn_backward
composed: crate::composed::mhc_sinkhorn_backward
aclnn:
  - name: aclnnMhcSinkhornBackward
    header: aclnnop/aclnn_mhc_sinkhorn_backward.h
    source: ops-transformer/mhc/mhc_sinkhorn_backward
    since: 9.2.1
    library: transformer
    chips: [950]
    refuses_empty: [950]
    params:
      grad_y: f32[*tokens{1..2}, N, N]
      norm: f32[saved * N]
      sum: f32[saved]
      grad_x: f32[*tokens, N, N]
    strided: [grad_x]
    require:
      - {that: 'N in [4, 6, 8]', else: 'the matrices must have 4, 6 or 8 rows, got {N}'}
      - that: prod(tokens) > 0 and saved % (16 * prod(tokens)) == 0 and saved <= 1600 * prod(tokens)
        else: '`sum` must hold 16 values for each token and each of at most 100 iterations, got {saved}'
