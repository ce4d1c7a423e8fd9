format: 2
name: npu_moe_token_unpermute_grad_v2
doc: |
  The gradients of `npu_moe_token_unpermute`.

  A row gets its token's gradient times its weight, and a weight the dot product of its row and that gradient.
  On an NPU, `sorted_indices` must name each row exactly once.
types: {P: [f16, bf16, f32]}
args:
  grad_unpermuted_tokens: (permuted_tokens_dtype)[M, H]
  sorted_indices: i32[N]
  permuted_tokens_size_0: {is: size, doc: The number of rows.}
  permuted_tokens_dtype: dtype
  probs: P[M, choices]? = none
  padded_mode: bool = false
  restore_shape: {is: 'int[]? = none', doc: It has no effect.}
  permuted_tokens: {is: '(permuted_tokens_dtype)[permuted_tokens_size_0, H]? = none', doc: Needed with `probs`.}
lacks: [padded_mode]
let:
  K: if probs then choices else 1
require:
  - that: 'permuted_tokens_dtype in [f16, bf16, f32]'
    else: '`permuted_tokens_dtype` must be f16, bf16 or f32, got {permuted_tokens_dtype}'
  - {that: permuted_tokens or not probs, else: '`probs` needs `permuted_tokens`'}
  - {that: K > 0 and M * K == N, else: '`sorted_indices` must have {K} rows for each of {M} tokens, got {N}'}
  - {that: N <= 2147483647, else: 'the choices must have 32-bit numbers, got {N} of them'}
  - {that: min(sorted_indices) >= 0, else: '`sorted_indices` must not be negative'}
outputs:
  grad_permuted_tokens: (permuted_tokens_dtype)[permuted_tokens_size_0, H]
  grad_probs: {is: '(if probs then P else permuted_tokens_dtype)[M, K]', when: probs, else: [], summed: true}
idle: min([M, H, permuted_tokens_size_0]) == 0
split: [H]
reference: crate::reference::moe_token_unpermute_grad_v2
cpu: crate::cpu::moe_token_unpermute_grad_v2
aclnn:
  - name: aclnnMoeTokenUnpermuteGrad
    header: aclnnop/aclnn_moe_token_unpermute_grad.h
    source: ops-transformer/moe/moe_token_unpermute_grad
    since: 8.1.RC1
    library: transformer
    chips: [A2, A3, 950]
    refuses_empty: [A2, A3]
    inherit: true
    params:
      permuted_tokens: tensor?
      grad_unpermuted_tokens: tensor
      sorted_indices: tensor
      probs: tensor?
      padded_mode: bool
      restore_shape: int[]? = restore_shape ?? [1]
      grad_permuted_tokens: tensor
      grad_probs: tensor
    require:
      - {that: permuted_tokens, on: [before 9.1, 950], status: 161001, else: '`permuted_tokens` must be given'}
      - {that: K <= 512, on: [A2, A3], status: 561002, else: 'a token can have at most 512 experts, got {K}'}
samples:
  sizes:
    - {M: 8, choices: 1, N: 8, permuted_tokens_size_0: 5, H: 64, permuted_tokens_dtype: f32}
    - {M: 13, choices: 3, N: 39, permuted_tokens_size_0: 39, H: 21, probs: true, permuted_tokens: true}
    - {M: 16, choices: 8, N: 128, permuted_tokens_size_0: 128, H: 1024, probs: true, permuted_tokens: true}
    - {M: 0, choices: 2, N: 0, permuted_tokens_size_0: 0, H: 8, probs: true, permuted_tokens: true}
  vary:
    permuted_tokens_dtype: [f16, bf16, f32]
  fill:
    sorted_indices: distinct(N)
    probs: uniform(0, 1)
  refused:
    - {set: {choices: 2}, give: [probs, permuted_tokens], says: 2 rows for each of 8 tokens}
    - {give: [probs], says: needs `permuted_tokens`}
