format: 2
name: npu_moe_token_permute
doc: |
  Copies each token once for each of its experts, in the order of the experts.

  The choices in `indices` are sorted stably. An NPU sorts them rightly only from 0 to 16777214, and the
  least and the greatest value of their dtype.
types: {T: [f16, bf16, f32, i8], I: [i32, i64]}
args:
  tokens: T[M, H]
  indices: {is: 'I[M, *choices{0..1}]', doc: The experts of each token.}
  num_out_tokens: {is: 'int? = none', doc: 'How many rows to keep or, if negative, to drop. 0 keeps all.'}
  padded_mode: bool = false
lacks: [padded_mode]
let:
  N: M * prod(choices)
  wanted: num_out_tokens ?? 0
  R: if wanted > 0 then min(wanted, N) else N + wanted
require:
  - {that: N <= 2147483647, else: 'the rows must have 32-bit numbers, got {N} of them'}
  - {that: R > 0 or wanted >= 0, else: '`num_out_tokens` must leave some of the {N} rows, got {wanted}'}
outputs:
  permuted_tokens: {is: 'T[R, H]', compare: exact}
  sorted_indices: {is: 'i32[N]', doc: 'The row of each choice, token by token, even if that row is dropped.', compare: exact}
split: [H]
reference: crate::reference::moe_token_permute
cpu: crate::cpu::moe_token_permute
derivative: ascend_ops._derivatives:moe_token_permute
aclnn:
  - name: aclnnMoeTokenPermute
    header: aclnnop/aclnn_moe_token_permute.h
    source: ops-transformer/moe/moe_token_permute
    since: 8.1.RC1
    library: transformer
    chips: [A2, A3, 950]
    types: {T: [f16, bf16, f32, i8], I: [i32, i64]}
    # The kernel takes the number of rows from its output.
    omits: [num_out_tokens]
    params:
      tokens: T[M, H]
      indices: I[M, *choices{0..1}]
      num_out_tokens: int64 = shape(permuted_tokens)[0]
      padded_mode: bool = false
      permuted_tokens: T[if num_out_tokens > 0 then min(num_out_tokens, N) else N + num_out_tokens, H]
      sorted_indices: i32[N]
    let:
      N: M * prod(choices)
    require:
      - {that: prod(choices) <= 512, on: [A2, A3], status: 561002, else: 'a token can have at most 512 experts, got {indices}'}
      - {that: N < 16777215, on: [A2, A3], status: 561002, else: 'there must be fewer than 16777215 choices, got {N}'}
samples:
  sizes:
    - {M: 13, choices: [3], H: 21}
    - {M: 9, choices: [], H: 64}
    - {M: 48, choices: [8], H: 1024}
    - {M: 0, choices: [2], H: 16, num_out_tokens: none}
  vary:
    num_out_tokens: [none, 7, -2, 1000]
  fill:
    indices: integers(0, if M < 20 then 4 else 299)
  refused:
    - {set: {padded_mode: true}, says: not supported}
    - {set: {num_out_tokens: -39}, says: must leave some of the 39 rows}
