format: 2
name: npu_grouped_matmul
overload: List
doc: |
  `npu_grouped_matmul` with the ends of the groups on the host, and a matrix in `weight` for each group.

  `x` has a tensor for each group too, or is one that `group_list` cuts. With `split_item` 0 or 1 each
  group gets its own result, and with 2 or 3 they are joined. An i8 `weight` stands for
  `(weight + antiquant_offset) * antiquant_scale`.
types:
  T: [f16, bf16, f32]
  W: [T, i8]
  B: [f32, T]
  A: [T]
args:
  x: T[*rows[i]{1..5}, K[i]] for i in inputs
  weight: W[K[min(i, inputs - 1)], N[i]] for i in weights
keywords:
  bias: B[N[i]] for i in weights?
  scale: tensor[]?
  offset: tensor[]?
  antiquant_scale: A[N[i]] for i in weights?
  antiquant_offset: A[N[i]] for i in weights?
  per_token_scale: tensor[]?
  group_list: int[]?
  activation_input: tensor[]?
  activation_quant_scale: tensor[]?
  activation_quant_offset: tensor[]?
  split_item: int? = 0
  group_type: {is: 'int?', doc: 'If given, -1 or 0. The lengths of the lists decide.'}
  group_list_type: int? = 0
  act_type: int? = 0
  output_dtype: {is: 'dtype?', doc: 'If given, that of `x`.'}
lacks: [scale, offset, per_token_scale, activation_input, activation_quant_scale, activation_quant_offset]
let:
  ends: group_list ?? []
  joined: (split_item ?? 0) >= 2
  cuts: inputs < weights
  M: sum(prod(rows[i]) for i in inputs)
require:
  - {that: '(split_item ?? 0) in [0, 1, 2, 3]', else: '`split_item` must be from 0 to 3, got {split_item}'}
  - that: '(group_type ?? 0) in [-1, 0] and (group_list_type ?? 0) == 0'
    else: '`group_type` 2 and `group_list_type` need a `group_list` that is a tensor'
  - {that: '(act_type ?? 0) == 0', else: '`act_type` must be 0, got {act_type}'}
  - {that: '(output_dtype ?? T) == T', else: '`output_dtype` must be that of `x`, {T}, got {output_dtype}'}
  - {that: inputs > 0 and weights > 0, else: '`x` and `weight` must not be empty lists'}
  - {that: 'inputs in [1, weights]', else: '`weight` must have a tensor for each of `x`, {inputs}, got {weights}'}
  - that: W == i8 and antiquant_scale or W != i8 and not antiquant_scale and not antiquant_offset
    else: '`antiquant_scale` must be given for an i8 `weight`, and it or its offset only then'
  - {that: 'all(K[i] > 0 for i in inputs)', else: the shared dimension must not be empty}
  - that: not joined and len(ends) == 0 or all(len(rows[i]) == 1 for i in inputs)
    else: 'each `x` must have rank 2, if there is a `group_list` or the results are joined'
  - {that: 'not joined or all(N[i] == N[0] for i in weights)', else: 'to join the results, every `weight` must be equally wide'}
  - that: len(ends) == weights or len(ends) == 0 and not cuts
    else: '`group_list` must have an end for each of {weights} weights, got {group_list}'
  - that: len(ends) == 0 or sorted(ends) and ends[0] >= 0 and ends[-1] == M
    else: 'the ends in `group_list` must rise from 0 or more to {M}, got {group_list}'
  - that: cuts or len(ends) != inputs or all(span(ends, i) == prod(rows[i]) for i in inputs)
    else: '`group_list` must end where the tensors of `x` do, got {group_list}'
outputs:
  y: T[M, N[0]] if joined | [span(ends, i), N[i]] if cuts | [*rows[i], N[i]] for i in (if joined then 1 else weights)
reference: crate::reference::grouped_matmul_list
cpu: {function: crate::cpu::grouped_matmul_list, transposed: [weight]}
aclnn:
  - name: aclnnGroupedMatmul
    header: aclnnop/aclnn_grouped_matmul.h
    source: ops-transformer/gmm/grouped_matmul
    since: 8.1.RC1
    library: transformer
    chips: [A2, A3, 950]
    inherit: true
    omits: [group_type, group_list_type, act_type, output_dtype]
    types: {x: [f16, bf16]}
    params:
      x: tensor[]
      weight: tensor[]
      bias: tensor[]?
      scale: tensor[]?
      offset: tensor[]?
      antiquant_scale: tensor[]?
      antiquant_offset: tensor[]?
      group_list: int[]? = group_list ?? []
      split_item: int64 = split_item ?? 0
      y: tensor[]
    strided: [y]
    require:
      - {that: weights <= 128, on: [A2, A3], else: 'a list can have at most 128 tensors, got {weights}'}
      - {that: weights > 1 or not joined, else: a single `weight` needs `split_item` 0 or 1}
      - {that: W != i8 or antiquant_offset, on: [A2, A3], else: '`antiquant_offset` must be given'}
      - that: not bias or B == (if T == bf16 then f32 else T)
        on: [A2, A3]
        status: 561103
        else: '`bias` must be f16 for f16, and otherwise f32, got {B}'
      - {that: 'not any(transposed(x[i]) for i in inputs)', else: '`x` must not be transposed'}
      - that: >-
          not any(transposed(weight[i]) for i in weights)
          or (joined or cuts) and all(transposed(weight[i]) or min(shape(weight[i])) <= 1 for i in weights)
        else: no `weight` can be transposed, or else all must be, and `x` be cut or the results joined
      - that: all(K[i] <= 65535 for i in inputs) and all(N[i] <= 65535 or transposed(weight[i]) for i in weights)
        on: [A2, A3]
        else: the innermost axis in memory of `x` and of `weight` can be at most 65535
samples:
  modes:
    cut:
      set: {inputs: 1, weights: 3, rows: [14], K: 33, group_list: [3, 3, 14], antiquant_scale: false, antiquant_offset: false}
      sizes:
        - {N: 17, split_item: 3}
        - {N: [5, 2, 9], split_item: 1, T: f16, W: i8, antiquant_scale: true, antiquant_offset: true}
    separate:
      set: {inputs: 2, weights: 2, T: bf16, W: bf16, B: f32, antiquant_scale: false, antiquant_offset: false}
      sizes:
        - {rows: [2, 3], K: [5, 16], N: [7, 3], group_list: []}
        - {rows: [0], K: 8, N: 4, split_item: 2, group_list: [0, 1]}
  fill:
    antiquant_scale: uniform(0.01, 0.1)
  refused:
    - {set: {group_list: [3, 14]}, says: an end for each of 3 weights}
    - {set: {group_list: [4, 3, 14]}, says: must rise from 0 or more to 14}
    - {set: {group_list_type: 1}, says: need a `group_list` that is a tensor}
    - {set: {W: i8}, says: '`antiquant_scale` must be given'}
