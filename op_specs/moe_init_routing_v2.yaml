format: 2
name: npu_moe_init_routing_v2
doc: |
  Copies each token once for each of its experts, in the order of the experts.

  The choices in `expert_idx` are sorted stably. Those outside `active_expert_range` get no row, so the
  last rows of `expanded_x` and `expanded_scale` are then left over: they are zero on the CPU, and an NPU
  does not write them.
types: {T: [f16, bf16, f32, i8]}
args:
  x: T[M, H]
  expert_idx: i32[M, K]
keywords:
  scale: {is: 'f32[M]?', doc: The scales of an `x` that is already quantised. They are copied along.}
  offset: tensor?
  active_num: {is: int = -1, doc: '-1, 0, or at least the number of choices.'}
  expert_capacity: {is: int = -1, doc: It has no effect.}
  expert_num: {is: int = -1, doc: Must be given.}
  drop_pad_mode: int = 0
  expert_tokens_num_type: {is: int = 0, doc: '0 if `expert_tokens` is to have the end of each group, 1 if the size.'}
  expert_tokens_num_flag: bool = false
  quant_mode: {is: int = -1, doc: '1 quantises each row as `npu_dynamic_quant` does, and -1 copies it.'}
  active_expert_range: {is: 'int[2] = []', doc: 'The first expert, and the one after the last. By default, all.'}
  row_idx_type: int = 0
  x_dtype: dtype?
lacks: [offset, drop_pad_mode, row_idx_type, x_dtype]
let:
  quantises: quant_mode == 1
  first: if len(active_expert_range) == 2 then active_expert_range[0] else 0
  end: if len(active_expert_range) == 2 then active_expert_range[1] else expert_num
require:
  - {that: 'quant_mode in [-1, 1]', lacks: true, else: '`quant_mode` must be -1 or 1, got {quant_mode}'}
  - {that: not quantises or not scale, lacks: true, else: 'with `quant_mode` 1 there can be no `scale` to smooth by'}
  - that: 'expert_tokens_num_type in [0, 1]'
    lacks: true
    else: '`expert_tokens_num_type` must be 0 or 1, got {expert_tokens_num_type}'
  - {that: expert_num > 0, else: '`expert_num` must be given, and above 0, got {expert_num}'}
  - that: first >= 0 and first < end and end <= expert_num
    else: '`active_expert_range` must rise from 0 or more to at most {expert_num}, got {active_expert_range}'
  - {that: not quantises or T != i8, else: 'with `quant_mode` 1, `x` must be a float'}
  - {that: not quantises or H > 0, else: an empty row cannot be quantised}
  - {that: M * K <= 2147483647, else: 'the rows must have 32-bit numbers, got {M * K} of them'}
  - that: 'active_num in [-1, 0] or active_num >= M * K'
    lacks: true
    else: '`active_num` must be -1, 0 or at least the {M * K} choices, got {active_num}'
outputs:
  expanded_x: {is: '(if quantises then i8 else T)[M * K, H]', compare: quantised, written: 'count(expert_idx, first, end)'}
  expanded_row_idx: {is: 'i32[M * K]', doc: 'The row of each choice, token by token, or -1.', compare: exact}
  expert_tokens:
    is: i64[end - first]
    doc: 'With `expert_tokens_num_flag`, the `group_list` for `npu_grouped_matmul`.'
    compare: exact
    written: 0 if not expert_tokens_num_flag
  expanded_scale:
    is: f32[M * K]
    doc: The scale of each row, if it has one.
    compare: scale
    written: if quantises or scale then count(expert_idx, first, end) else 0
idle: M * K == 0
split: [{H: not quantises}]
reference: crate::reference::moe_init_routing_v2
cpu: crate::cpu::moe_init_routing_v2
aclnn:
  - name: aclnnMoeInitRoutingV3
    header: aclnnop/aclnn_moe_init_routing_v3.h
    source: ops-transformer/moe/moe_init_routing_v3
    # That release has a kernel, but no header for it.
    since: 8.1.RC1
    library: transformer
    chips: [A2, A3, 950]
    inherit: true
    params:
      x: tensor
      expert_idx: tensor
      scale: tensor?
      offset: tensor?
      active_num: int64
      expert_capacity: int64
      expert_num: int64
      drop_pad_mode: int64
      expert_tokens_num_type: int64
      expert_tokens_num_flag: bool
      quant_mode: int64
      active_expert_range: int[]
      row_idx_type: int64
      expanded_x: tensor
      expanded_row_idx: tensor
      expert_tokens: tensor
      expanded_scale: tensor
    strided: [expanded_x, expanded_row_idx, expert_tokens, expanded_scale]
    require:
      - {that: end <= 10240, status: 561002, else: 'there can be at most 10240 experts, got {end}'}
      - that: expert_tokens_num_flag and expert_tokens_num_type == 1
        on: [before 8.5]
        status: 561002
        else: '`expert_tokens_num_flag` must be set, with `expert_tokens_num_type` 1'
      - that: 'len(active_expert_range) == 2 and active_num in [-1, M * K]'
        on: [before 8.5]
        status: 561002
        else: '`active_expert_range` must be given, and `active_num` be -1 or the number of choices'
samples:
  sizes:
    - {M: 13, K: 3, H: 21, expert_num: 5, active_expert_range: [0, 5], active_num: 39}
    - {M: 9, K: 2, H: 64, expert_num: 8, active_expert_range: [2, 5]}
    - {M: 1, K: 1, H: 1, expert_num: 3}
    - {M: 48, K: 8, H: 1024, expert_num: 300, active_expert_range: [0, 300], expert_tokens_num_type: 1}
    - {M: 0, K: 2, H: 16, expert_num: 4}
  vary:
    quant_mode: [-1, 1]
    expert_tokens_num_type: [1, 0]
    expert_tokens_num_flag: [true, false]
  fill:
    expert_idx: integers(0, expert_num - 1)
  refused:
    - {set: {quant_mode: 0}, says: '`quant_mode` must be -1 or 1'}
    - {set: {quant_mode: 1}, give: [scale], says: no `scale` to smooth by}
    - {set: {quant_mode: 1, T: i8}, says: '`x` must be a float'}
    - {set: {drop_pad_mode: 1}, says: not supported}
    - {set: {row_idx_type: 1}, says: not supported}
    - {set: {expert_tokens_num_type: 2}, says: '`expert_tokens_num_type` must be 0 or 1'}
    - {set: {active_num: 38}, says: at least the 39 choices}
    - {set: {active_expert_range: [2, 6]}, says: at most 5}
