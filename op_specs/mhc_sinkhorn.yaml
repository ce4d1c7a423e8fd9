format: 2
name: npu_mhc_sinkhorn
doc: |
  Makes each square matrix nearly doubly stochastic.

  It takes the softmax of each row and adds `eps`. Then it divides columns and rows in turn by their
  sum plus `eps`, `2 * num_iters - 1` times, ending on the columns.
args:
  x: f32[*tokens{1..2}, N, N]
keywords:
  eps: float = 1e-6
  num_iters: size = 20
  out_flag: {is: int = 0, doc: '1 saves what the backward needs, which takes `N` up to 8.'}
let:
  saved_rows: 2 * num_iters * prod(tokens)
require:
  - {that: N > 0, else: 'the matrices must not be empty, got {x}'}
  - {that: num_iters >= 1 and num_iters <= 10000, else: '`num_iters` must be from 1 to 10000, got {num_iters}'}
  - {that: eps >= 0, else: '`eps` must not be negative, got {eps}'}
  - {that: 'out_flag in [0, 1]', else: '`out_flag` must be 0 or 1, got {out_flag}'}
  - {that: out_flag == 0 or N <= 8, else: 'saving for the backward takes matrices of at most 8 rows, got {N}'}
outputs:
  y: f32[*tokens, N, N]
  norm_out:
    is: f32[saved_rows * N * 8]
    doc: For the backward on the same device. Its layout is that device's own.
    when: out_flag == 1
    else: none
    compare: opaque
    per: tokens
  sum_out: {is: 'f32[saved_rows * 8]', doc: Likewise., when: out_flag == 1, else: none, compare: opaque, per: tokens}
split: [tokens]
reference: crate::reference::mhc_sinkhorn
cpu: crate::cpu::mhc_sinkhorn
composed: crate::composed::mhc_sinkhorn
backward:
  op: npu_mhc_sinkhorn_backward
  saving: {out_flag: 1}
  args: {grad_y: grad(y), norm: norm_out, sum: sum_out}
  gives: {x: grad_x}
aclnn:
  - name: aclnnMhcSinkhorn
    header: aclnnop/aclnn_mhc_sinkhorn.h
    source: ops-transformer/mhc/mhc_sinkhorn
    since: 9.2.1
    library: transformer
    chips: [950]
    refuses_empty: [950]
    omits: [out_flag]
    params:
      x: f32[*tokens{1..2}, N, N]
      eps: float
      num_iters: int64
      y: f32[*tokens, N, N]
      norm_out: f32[2 * num_iters * prod(tokens) * N * 8]?
      sum_out: f32[2 * num_iters * prod(tokens) * 8]?
    strided: [y]
    require:
      - {that: 'N in [4, 6, 8]', else: 'the matrices must have 4, 6 or 8 rows, got {N}'}
      - {that: num_iters >= 1 and num_iters <= 100, else: '`num_iters` must be from 1 to 100, got {num_iters}'}
      - {that: (not norm_out) == (not sum_out), else: '`norm_out` and `sum_out` go together'}
samples:
  sizes:
    - {tokens: [2, 3], N: 4}
    - {tokens: [37], N: 6}
    - {tokens: [1], N: 8}
    - {tokens: [5], N: 3}
    - {tokens: [2], N: 11}
    - {tokens: [256], N: 4}
    - {tokens: [0], N: 4}
  vary:
    eps: [1e-6, 0.125]
    num_iters: [20, 1]
    out_flag: [0, 1]
  refused:
    - {set: {num_iters: 0}, says: '`num_iters` must be'}
    - {set: {N: 9, out_flag: 1}, says: at most 8 rows}
    - {set: {out_flag: 2}, says: must be 0 or 1}
