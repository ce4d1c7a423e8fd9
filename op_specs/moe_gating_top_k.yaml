format: 2
name: npu_moe_gating_top_k
doc: |
  Chooses `k` experts for each token, and weighs them.

  `p` is the softmax or the sigmoid of `x`, and experts are ranked by `p + bias`. They form `group_count`
  groups, of which only the best `k_group` compete. Of equals, the first wins. The weights are the chosen
  `p`, without the bias, divided by their sum plus `eps` unless they are a softmax with `renorm` 0, and
  then multiplied by `routed_scaling_factor`.
types: {T: [f16, bf16, f32]}
args:
  x: {is: 'T[M, E]', doc: The router's logits.}
  k: int
keywords:
  bias: T[E]?
  input_ids: tensor?
  tid2eid: tensor?
  k_group: int = 1
  group_count: int = 1
  group_select_mode: {is: int = 0, doc: 'A group is ranked by its best expert if 0, and by the sum of its best two if 1.'}
  renorm: int = 0
  norm_type: {is: int = 0, doc: '0 for softmax, 1 for sigmoid.'}
  out_flag: bool = false
  routed_scaling_factor: float = 1.0
  eps: float = 1e-20
lacks: [input_ids, tid2eid]
let:
  members: E / max(group_count, 1)
require:
  - {that: 'norm_type in [0, 1]', lacks: true, else: '`norm_type` must be 0 or 1, got {norm_type}'}
  - {that: 'renorm in [0, 1]', else: '`renorm` must be 0 or 1, got {renorm}'}
  - {that: 'group_select_mode in [0, 1]', else: '`group_select_mode` must be 0 or 1, got {group_select_mode}'}
  - {that: k_group >= 1 and k_group <= group_count, else: '`k_group` must be from 1 to `group_count`, {group_count}, got {k_group}'}
  - {that: E <= 2147483647, else: 'the experts must have 32-bit numbers, got {E} of them'}
  - {that: members * group_count == E, else: '`group_count` must divide the {E} experts, got {group_count}'}
  - {that: members > group_select_mode, else: 'a group must have at least {group_select_mode + 1} experts, got {members}'}
  - {that: k >= 1 and k <= k_group * members, else: '`k` must be from 1 to the {k_group * members} experts that compete, got {k}'}
outputs:
  y: {is: 'T[M, k]', doc: 'The weights, best expert first.'}
  expert_idx: {is: 'i32[M, k]', compare: exact, ties: {in: x, axis: -1}}
  norm_out: {is: 'f32[M, E]', doc: '`p`, if `out_flag` is set.', written: 0 if not out_flag}
split: [M]
reference: crate::reference::moe_gating_top_k
cpu: crate::cpu::moe_gating_top_k
backward:
  op: npu_moe_gating_top_k_backward
  saving: {out_flag: true}
  args: {x_norm: norm_out, grad_y: grad(y), expertIdx: expert_idx}
  gives: {x: grad_x}
aclnn:
  - name: aclnnMoeGatingTopK
    header: aclnnop/aclnn_moe_gating_top_k.h
    source: ops-transformer/moe/moe_gating_top_k
    # That release has a kernel, but no header for it.
    since: 8.1.RC1
    library: transformer
    chips: [A2, A3, 950]
    refuses_empty: [A2, A3, 950]
    inherit: true
    params:
      x: tensor
      bias: tensor?
      k: int64
      k_group: int64
      group_count: int64
      group_select_mode: int64
      renorm: int64
      norm_type: int64
      out_flag: bool
      routed_scaling_factor: double
      eps: double
      y: tensor
      expert_idx: tensor
      norm_out: tensor
    require:
      - {that: E <= 2048, status: 561002, else: 'there can be at most 2048 experts, got {E}'}
      - that: group_count == E or k_group == group_count or group_count * ((members + 31) / 32) <= 64
        status: 561002
        else: 'the groups, each padded to a multiple of 32, can have at most 2048 experts, got {group_count} of {members}'
      # Unverified: which release is the first to take 1.
      - {that: renorm == 0, on: [before 8.5], status: 561002, else: '`renorm` must be 0'}
samples:
  sizes:
    - {M: 5, E: 24, k: 3, group_count: 4, k_group: 2, routed_scaling_factor: 2.5}
    - {M: 3, E: 7, k: 7, eps: 0.25}
    - {M: 160, E: 256, k: 8, group_count: 8, k_group: 4}
  vary:
    norm_type: [0, 1]
    renorm: [0, 1]
    group_select_mode: [0, 1]
    out_flag: [true, false]
  fill:
    bias: uniform(-0.1, 0.1)
  refused:
    - {set: {norm_type: 2}, says: '`norm_type` must be 0 or 1'}
    - {set: {k: 13}, says: the 12 experts that compete}
    - {set: {k_group: 5}, says: '`k_group` must be from 1'}
    - {set: {group_count: 5}, says: must divide the 24 experts}
    - {set: {group_count: 24, group_select_mode: 1}, says: at least 2 experts}
