format: 2
name: npu_moe_token_unpermute
doc: |
  Gives each token the weighted sum of its rows: `out[t] = Σ probs[t, k] * permuted_tokens[sorted_indices[t * K + k]]`,
  rounded once.

  Without `probs`, `K` is 1. A row is not read if its weight is 0, or if it lies beyond the last.
types: {T: [f16, bf16, f32], P: [f16, bf16, f32]}
args:
  permuted_tokens: T[R, H]
  sorted_indices: i32[N]
  probs: P[weighted, choices]? = none
  padded_mode: bool = false
  restore_shape: {is: 'int[]? = none', doc: It has no effect.}
lacks: [padded_mode]
let:
  M: if probs then weighted else N
  K: if probs then choices else 1
require:
  - {that: K > 0 and M * K == N, else: '`probs` must have a column or more, and a weight for each of {N} indices, got {probs}'}
  - {that: min(sorted_indices) >= 0, else: '`sorted_indices` must not be negative'}
outputs:
  out: T[M, H]
idle: R == 0
split: [H]
reference: crate::reference::moe_token_unpermute
cpu: crate::cpu::moe_token_unpermute
derivative: ascend_ops._derivatives:moe_token_unpermute
aclnn:
  - name: aclnnMoeTokenUnpermute
    header: aclnnop/aclnn_moe_token_unpermute.h
    source: ops-transformer/moe/moe_token_unpermute
    since: 8.1.RC1
    library: transformer
    chips: [A2, A3, 950]
    inherit: true
    params:
      permuted_tokens: tensor
      sorted_indices: tensor
      probs: tensor?
      padded_mode: bool
      restore_shape: int[]? = restore_shape ?? [1]
      out: tensor
    require:
      - {that: K <= 512, on: [A2, A3], status: 561002, else: 'a token can have at most 512 experts, got {K}'}
      # The 950 runs the kernel of `aclnnMoeFinalizeRoutingV2`.
      - {that: 'within(sorted_indices, [R])', on: [950], unreliable: true, else: 'each of `sorted_indices` must be below {R}'}
samples:
  sizes:
    - {weighted: 13, choices: 3, N: 39, R: 39, H: 21}
    - {weighted: 4, choices: 2, N: 8, R: 5, H: 64, restore_shape: [4, 64]}
    - {weighted: 16, choices: 8, N: 128, R: 128, H: 1024}
    - {weighted: 0, choices: 2, N: 0, R: 0, H: 8, probs: true}
  fill:
    sorted_indices: distinct(N)
    probs: uniform(0, 1)
  refused:
    - {set: {padded_mode: true}, says: not supported}
    - {set: {choices: 2}, give: [probs], says: a weight for each of 39 indices}
