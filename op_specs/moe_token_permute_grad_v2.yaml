format: 2
name: npu_moe_token_permute_grad_v2
doc: 'The gradient of `npu_moe_token_permute`: each token gets the sum of its rows, but for those that were dropped.'
args:
  grad_permuted_tokens: (tokens_dtype)[R, H]
  sorted_indices: i32[N]
  tokens_size_0: {is: size, doc: The number of tokens.}
  tokens_dtype: dtype
  num_topK: {is: size, doc: The number of experts of each.}
  padded_mode: bool = false
lacks: [padded_mode]
require:
  - {that: 'tokens_dtype in [f16, bf16, f32]', else: '`tokens_dtype` must be f16, bf16 or f32, got {tokens_dtype}'}
  - that: min(tokens_size_0, num_topK) >= 0 and tokens_size_0 * num_topK == N
    else: '`sorted_indices` must have {num_topK} rows for each of {tokens_size_0} tokens, got {N}'
  - {that: min(sorted_indices) >= 0, else: '`sorted_indices` must not be negative'}
outputs:
  grad_tokens: (tokens_dtype)[tokens_size_0, H]
idle: min(R, N) == 0
split: [H]
reference: crate::reference::moe_token_permute_grad_v2
cpu: crate::cpu::moe_token_permute_grad_v2
aclnn:
  - name: aclnnMoeTokenPermuteGrad
    header: aclnnop/aclnn_moe_token_permute_grad.h
    source: ops-transformer/moe/moe_token_permute_grad
    since: 8.1.RC1
    library: transformer
    chips: [A2, A3, 950]
    inherit: true
    params: {grad_permuted_tokens: tensor, sorted_indices: tensor, num_topK: int64, padded_mode: bool, grad_tokens: tensor}
    require:
      - {that: num_topK <= 512, on: [A2, A3], status: 561002, else: 'a token can have at most 512 experts, got {num_topK}'}
samples:
  sizes:
    - {tokens_size_0: 13, num_topK: 3, N: 39, R: 39, H: 21, tokens_dtype: f32}
    - {tokens_size_0: 4, num_topK: 2, N: 8, R: 5, H: 64}
    - {tokens_size_0: 16, num_topK: 8, N: 128, R: 128, H: 1024}
    - {tokens_size_0: 0, num_topK: 2, N: 0, R: 0, H: 8}
  vary:
    tokens_dtype: [f16, bf16, f32]
  fill:
    sorted_indices: distinct(N)
  refused:
    - {set: {num_topK: 2}, says: 2 rows for each of 13 tokens}
