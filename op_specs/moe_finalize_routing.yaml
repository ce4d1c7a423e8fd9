format: 2
name: npu_moe_finalize_routing
doc: |
  Gives each token the weighted sum of its experts' rows, rounded once:
  `out[t] = skip1[t] + skip2[t] + Σ scales[t, k] * (rows[index] + bias[expert[t, k]])`.

  With `drop_pad_mode` 2 the index is entry `t * K + k` of `expanded_src_to_dst_row`, as
  `npu_moe_init_routing_v2` gives it. With 0 it is entry `k * M + t`.
types: {T: [f16, bf16, f32], S: [f16, bf16, f32]}
args:
  expanded_permuted_rows: T[R, H]
  skip1: T[M, H]?
  skip2: T[M, H]?
  bias: T[E, H]?
  scales: S[weighted, choices]?
  expanded_src_to_dst_row: i32[N]
  export_for_source_row: {is: 'i32[M, K]?', doc: The expert of each choice. Only `bias` needs it.}
  drop_pad_mode: int? = 0
  k: {is: 'int? = 1', doc: '`K`, if there are no `scales`.'}
let:
  asked: k ?? 1
  K: if scales then choices else asked
  M: if scales then weighted else N / max(asked, 1)
require:
  - {that: '(drop_pad_mode ?? 0) in [0, 2]', lacks: true, else: '`drop_pad_mode` must be 0 or 2, got {drop_pad_mode}'}
  - {that: skip1 or not skip2, else: '`skip2` needs `skip1`'}
  - {that: export_for_source_row or not bias, else: '`bias` needs `export_for_source_row`'}
  - {that: K > 0, else: 'each token must have an expert or more, got {K}'}
  - {that: 'asked in [1, K]', else: '`k` must be 1 or the width of `scales`, {K}, got {k}'}
  - {that: M * K == N, else: '`expanded_src_to_dst_row` must have {K} rows for each of {M} tokens, got {N}'}
  - {that: 'within(expanded_src_to_dst_row, [R])', else: 'each of `expanded_src_to_dst_row` must be from 0 to below {R}'}
  - {that: 'not bias or within(export_for_source_row, [E])', else: 'each of `export_for_source_row` must be from 0 to below {E}'}
outputs:
  out: T[M, H]
split: [H]
reference: crate::reference::moe_finalize_routing
cpu: crate::cpu::moe_finalize_routing
aclnn:
  - name: aclnnMoeFinalizeRoutingV4
    header: aclnnop/aclnn_moe_finalize_routing_v4.h
    source: ops-transformer/moe/moe_finalize_routing_v2
    # Unverified: the torch_npu for 9.2 is the first to call it.
    since: 9.2.0
    library: transformer
    chips: [A2, A3, 950]
    inherit: true
    params:
      expanded_x: tensor = expanded_permuted_rows
      expanded_row_idx: tensor = expanded_src_to_dst_row
      x1: tensor? = skip1
      x2: tensor? = skip2
      bias: tensor?
      scales: tensor?
      expert_idx: tensor? = export_for_source_row
      x: tensor? = none
      alpha1: tensor? = none
      alpha2: tensor? = none
      v: tensor? = none
      drop_pad_mode: int64 = drop_pad_mode ?? 0
      zero_expert_range: int[]? = none
      copy_expert_range: int[]? = none
      constant_expert_range: int[]? = none
      k: int64 = asked
      out: tensor
    strided: [out]
    require: &limits
      - that: not scales or S == T or T == bf16 and S == f32
        on: [A2, A3]
        else: '`scales` must have the dtype of the rows, or be f32 beside bf16, got {S} beside {T}'
      - {that: R == N, on: [A2, A3], status: 561002, else: 'there must be a row for each of {N} choices, got {R}'}
      - {that: not bias or E >= K, on: [A2, A3], status: 561002, else: '`bias` must have at least {K} experts, got {E}'}
  - name: aclnnMoeFinalizeRoutingV2
    header: aclnnop/aclnn_moe_finalize_routing_v2.h
    source: ops-transformer/moe/moe_finalize_routing_v2
    since: 8.1.RC1
    library: transformer
    chips: [A2, A3, 950]
    when: scales or asked == 1
    inherit: true
    omits: [k]
    params:
      expanded_x: tensor = expanded_permuted_rows
      expanded_row_idx: tensor = expanded_src_to_dst_row
      x1: tensor? = skip1
      x2: tensor? = skip2
      bias: tensor?
      scales: tensor?
      expert_idx: tensor? = export_for_source_row
      drop_pad_mode: int64 = drop_pad_mode ?? 0
      out: tensor
    require: *limits
samples:
  sizes:
    - {weighted: 7, choices: 3, N: 21, R: 21, H: 19, E: 5}
    - {weighted: 4, choices: 2, N: 8, R: 8, H: 64, E: 2, k: 2}
    - {weighted: 16, choices: 8, N: 128, R: 128, H: 1024, E: 8, scales: true}
    - {weighted: 0, choices: 2, N: 0, R: 0, H: 8, E: 2, scales: true, skip1: false, skip2: false, bias: false}
  vary:
    drop_pad_mode: [2, 0]
  fill:
    expanded_src_to_dst_row: distinct(R)
    export_for_source_row: integers(0, max(E, 1) - 1)
    scales: uniform(0, 1)
  refused:
    - {set: {drop_pad_mode: 1}, says: '`drop_pad_mode` must be 0 or 2'}
    - {set: {k: 2}, give: [scales], says: the width of `scales`}
    - {give: [skip2], says: '`skip2` needs `skip1`'}
    - {give: [bias], says: '`bias` needs `export_for_source_row`'}
    - {set: {k: 2}, says: 2 rows for each of 10 tokens}
