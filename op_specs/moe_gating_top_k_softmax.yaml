format: 2
name: npu_moe_gating_top_k_softmax
doc: The `k` greatest values of each token's softmax, and their experts. Of equals, the first wins. Nothing is renormalised.
types: {T: [f16, bf16, f32]}
args:
  x: {is: 'T[*tokens{1..2}, E]', doc: The router's logits.}
  finished: {is: '(bool)[*tokens]? = none', doc: The tokens that go to no expert.}
  k: int = 1
require:
  - {that: k >= 0 and k <= E, else: '`k` must be from 0 to the {E} experts, got {k}'}
  - {that: 'max(E, prod(tokens) * k) <= 2147483647', else: the experts and the choices must have 32-bit numbers}
outputs:
  y: T[*tokens, k]
  expert_idx: {is: 'i32[*tokens, k]', doc: 'For a finished token, `E`.', compare: exact, ties: {in: x, axis: -1}}
  row_idx: {is: 'i32[*tokens, k]', doc: 'For choice `j` of token `t`: `j` times the number of tokens, plus `t`.', compare: exact}
reference: crate::reference::moe_gating_top_k_softmax
cpu: crate::cpu::moe_gating_top_k_softmax
aclnn:
  - name: aclnnMoeGatingTopKSoftmax
    header: aclnnop/aclnn_moe_gating_top_k_softmax.h
    source: ops-transformer/moe/moe_gating_top_k_softmax
    since: 8.1.RC1
    library: transformer
    chips: [A2, A3, 950]
    refuses_empty: [A2, A3, 950]
    inherit: true
    params: {x: tensor, finished: 'tensor?', k: int64, y: tensor, expert_idx: tensor, row_idx: tensor}
    require:
      - {that: k <= 1024, status: 561002, else: '`k` can be at most 1024, got {k}'}
samples:
  sizes:
    - {tokens: [6], E: 19, k: 4}
    - {tokens: [2, 3], E: 5, k: 5}
    - {tokens: [300], E: 128, k: 8}
    - {tokens: [0], E: 8, k: 2}
  refused:
    - {set: {k: 20}, says: from 0 to the 19 experts}
