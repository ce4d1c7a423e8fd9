format: 2
name: npu_mhc_post
doc: |
  Mixes the streams of a hyper-connection, and adds its sublayer's output to each.

  `y[j] = sum over i of h_res[i, j] * x[i], plus h_post[j] * h_out`. A row of `h_res` is a source
  stream and a column a destination, so this is the transpose of `h_res @ x`.
types: {T: [f16, bf16, f32]}
args:
  x: T[*tokens{1..2}, N, C]
  h_res: {is: 'f32[*tokens, N, N] | [*tokens, N * N]?', doc: 'Square or flat. None stands for the identity.'}
  h_out: T[*tokens, C]
  h_post: f32[*tokens, N]
outputs:
  y: T[*tokens, N, C]
split: [tokens, C]
reference: crate::reference::mhc_post
cpu: crate::cpu::mhc_post
composed: crate::composed::mhc_post
backward:
  op: npu_mhc_post_backward
  args: {grad_y: grad(y)}
  gives: {x: grad_x, h_res: grad_h_res, h_out: grad_h_out, h_post: grad_h_post}
aclnn:
  - name: aclnnMhcPost
    header: aclnnop/aclnn_mhc_post.h
    source: ops-transformer/mhc/mhc_post
    since: 9.0.0
    library: transformer
    chips: [A2, A3, 950]
    types: {T: [f16, bf16]}
    params:
      x: T[*tokens{1..2}, N, C]
      h_res: f32[*tokens, N, N]? = view(h_res, [*tokens, N, N])
      h_out: T[*tokens, C]
      h_post: f32[*tokens, N]
      y: T[*tokens, N, C]
    strided: {since 9.2: [y]}
    require:
      - {that: h_res, on: [A2, A3], status: 161001, else: '`h_res` must be given'}
      - {that: N == 4, on: [A2, A3], status: 561103, else: 'there must be 4 streams, got {N}'}
      - that: C % 128 == 0 and C <= 100000
        on: [A2, A3]
        status: 561103
        else: 'the last dimension of `x` must be a multiple of 128 up to 100000, got {C}'
samples:
  sizes:
    - {tokens: [2, 3], N: 4, C: 128}
    - {tokens: [19], N: 4, C: 37}
    - {tokens: [1, 3], N: 3, C: 20}
    - {tokens: [5], N: 6, C: 256}
    - {tokens: [2], N: 9, C: 5}
    - {tokens: [3], N: 4, C: 4096}
    - {tokens: [0], N: 4, C: 4096}
  fill:
    h_res: uniform(0, 0.5)
    h_post: uniform(0, 2)
  refused:
    - {set: {tokens: []}, says: rank 3 to 4}
