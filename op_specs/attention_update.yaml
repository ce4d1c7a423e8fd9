format: 2
name: npu_attention_update
doc: |
  Attention over all keys, from its results over parts of them.

  `lse_out = ln(sum(exp(lse[i])))` and `out = sum(exp(lse[i] - lse_out) * local_out[i])`, rounded once. An
  infinite `lse` marks a row that saw no key of its part, which is then left out. If all are, `out` is 0
  and `lse_out` infinite on the CPU.
types: {T: [f32, f16, bf16]}
args:
  lse: {is: 'f32[rows] for i in parts', doc: The logarithm of the denominator of each softmax.}
  local_out: T[rows, D] for i in parts
  update_type: {is: int, doc: 1 also gives `lse_out`. 0 does not.}
require:
  - {that: parts > 0, else: '`lse` must have at least one tensor'}
  - {that: 'update_type in [0, 1]', else: '`update_type` must be 0 or 1, got {update_type}'}
  - {that: D > 0, else: the last dimension of `local_out` must not be empty}
outputs:
  out: T[rows, D]
  lse_out: {is: 'f32[rows]', when: update_type == 1, else: none, tolerance: {floor: tensor}}
reference: crate::reference::attention_update
cpu: crate::cpu::attention_update
aclnn:
  - name: aclnnAttentionUpdate
    header: aclnnop/aclnn_attention_update.h
    source: ops-transformer/attention/attention_update
    # Unverified: the torch_npu for 8.3 is the first to call it, and that for 9.0 the first for a 950.
    since: 8.3.RC1
    library: transformer
    chips: [A2, A3, 950 since 9.0]
    inherit: true
    params: {lse: 'tensor[]', local_out: 'tensor[]', update_type: int64, out: tensor, lse_out: 'tensor?'}
    strided: [out, lse_out]
    require:
      - {that: if lse_out then update_type == 1 else update_type == 0, else: '`lse_out` must be given for `update_type` 1, and only then'}
      - {that: D % 8 == 0 and D <= 512, else: 'the last dimension of `local_out` must be a multiple of 8 up to 512, got {D}'}
      - {that: parts <= 128, on: [A2, A3], else: 'there can be at most 128 parts, got {parts}'}
      - {that: parts <= 16, on: [950], else: 'there can be at most 16 parts, got {parts}'}
samples:
  sizes:
    - {parts: 2, rows: 5, D: 16, update_type: 1}
    - {parts: 1, rows: 3, D: 8, update_type: 0}
    - {parts: 5, rows: 96, D: 128, update_type: 1}
    - {parts: 2, rows: 0, D: 7, update_type: 1}
  fill: {lse: 'normal(0, 3)'}
  refused:
    - {set: {update_type: 2}, says: must be 0 or 1}
