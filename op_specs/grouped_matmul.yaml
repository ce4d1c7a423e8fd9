format: 2
name: npu_grouped_matmul
doc: |
  A float matrix product for each group, such as the tokens of each expert, rounded once.

  With `group_type` 0 the groups are consecutive rows: `y[rows] = x[rows] @ weight[e] + bias[e]`.
  Either `group_list` cuts one `x`, or `x` has a tensor for each group. Rows after the last group are
  zero on the CPU, and an NPU does not write them.

  With `group_type` 2 `group_list` cuts the shared axis, as for the gradient of a weight:
  `y[e] = x[:, part] @ weight[part]`. With -1 the products are independent: `y[i] = x[i] @ weight[i] + bias[i]`.
types:
  T: [f16, bf16, f32]
  B: [f32, T]
args:
  x: T[*rows[i]{1..5}, K[i]] for i in inputs
  weight:
    is: T[E, K[0], N[i]] if stacked | [K[min(i, inputs - 1)], N[i]] for i in weights
    doc: With `group_type` 0, a lone tensor holds the weights of all groups.
keywords:
  bias: B[E, N[0]] if stacked | [N[i]] for i in weights?
  scale: tensor[]?
  offset: tensor[]?
  antiquant_scale: tensor[]?
  antiquant_offset: tensor[]?
  per_token_scale: tensor[]?
  group_list: i64[E] if stacked | [parts] if by_depth | [weights]?
  activation_input: tensor[]?
  activation_quant_scale: tensor[]?
  activation_quant_offset: tensor[]?
  split_item: {is: 'int? = 0', doc: '0 or 1 with `group_type` -1, and otherwise 2 or 3.'}
  group_type: {is: 'int?', doc: 'Must be given: -1, 0 or 2.'}
  group_list_type: {is: 'int? = 0', doc: '0 if `group_list` has the end of each group, 1 if it has the size.'}
  act_type: int? = 0
  tuning_config: {is: 'int[]?', doc: A hint for the NPU. It changes no result.}
  output_dtype: {is: 'dtype?', doc: 'If given, that of `x`.'}
  x_dtype: dtype?
  weight_dtype: dtype?
  scale_dtype: dtype?
  per_token_scale_dtype: dtype?
lacks: [scale, offset, antiquant_scale, antiquant_offset, per_token_scale, activation_input, activation_quant_scale,
        activation_quant_offset, x_dtype, weight_dtype, scale_dtype, per_token_scale_dtype]
let:
  separate: group_type == -1
  by_rows: group_type == 0
  by_depth: group_type == 2
  stacked: by_rows and weights == 1
  counted: (group_list_type ?? 0) == 1
  M: sum(prod(rows[i]) for i in inputs)
  # The size of the axis that `group_list` cuts.
  length: if by_depth then K[0] else M
require:
  - {that: 'group_type in [-1, 0, 2]', else: '`group_type` must be -1, 0 or 2, got {group_type}'}
  - {that: '(split_item ?? 0) in [0, 1, 2, 3]', else: '`split_item` must be from 0 to 3, got {split_item}'}
  - that: ((split_item ?? 0) < 2) == separate
    lacks: true
    else: '`split_item` must be 0 or 1 with `group_type` -1, and otherwise 2 or 3, got {split_item}'
  - {that: '(group_list_type ?? 0) in [0, 1]', lacks: true, else: '`group_list_type` must be 0 or 1, got {group_list_type}'}
  - {that: '(act_type ?? 0) == 0', else: '`act_type` must be 0, got {act_type}'}
  - {that: '(output_dtype ?? T) == T', else: '`output_dtype` must be that of `x`, {T}, got {output_dtype}'}
  - {that: inputs > 0 and weights > 0, else: '`x` and `weight` must not be empty lists'}
  - that: not by_depth or inputs == 1 and weights == 1 and not bias
    else: '`group_type` 2 takes one `x`, one `weight` and no `bias`'
  - that: inputs == weights or by_rows and inputs == 1
    else: '`weight` must have a tensor for each of `x`, {inputs}, got {weights}'
  - {that: group_list or separate or inputs > 1, else: '`group_list` must be given, to cut one `x` into groups'}
  - {that: not group_list or not separate, else: '`group_type` -1 takes no `group_list`'}
  - {that: not group_list or inputs == 1, lacks: true, else: 'several tensors in `x` are the groups, and take no `group_list`'}
  - {that: not group_list or numel(group_list) > 0, else: '`group_list` must not be empty'}
  - that: separate or all(len(rows[i]) == 1 for i in inputs)
    else: 'each `x` must have rank 2, unless `group_type` is -1'
  - that: not by_rows or all(K[i] == K[0] for i in inputs) and all(N[i] == N[0] for i in weights)
    else: 'with `group_type` 0, every `weight` must have the same shape'
  - {that: 'by_depth or all(K[i] > 0 for i in inputs)', else: the shared dimension must not be empty}
  - that: not group_list or counted or sorted(group_list) and min(group_list) >= 0 and max(group_list) <= length
    else: 'the ends in `group_list` must rise from 0 or more to at most {length}'
  - that: not group_list or not counted or min(group_list) >= 0 and sum(group_list) <= length
    else: 'the sizes in `group_list` must not be negative, and add up to at most {length}'
outputs:
  y:
    is: T[M, N[0]] if by_rows | [parts, M, N[0]] if by_depth | [*rows[i], N[i]] for i in (if separate then inputs else 1)
    written: (if counted then sum(group_list) else max(group_list)) if by_rows and group_list
# With no tokens at all, older releases leave the gradient of the weights unwritten.
idle: by_depth and length == 0
reference: crate::reference::grouped_matmul
aclnn:
  - name: aclnnGroupedMatmulV5
    header: aclnnop/aclnn_grouped_matmul_v5.h
    source: ops-transformer/gmm/grouped_matmul
    # Unverified: the torch_npu for 8.2 is the first to call it.
    since: 8.2.RC1
    library: transformer
    chips: [A2, A3, 950]
    inherit: true
    omits: [output_dtype]
    params:
      x: tensor[]
      weight: tensor[]
      bias: tensor[]?
      scale: tensor[]?
      offset: tensor[]?
      antiquant_scale: tensor[]?
      antiquant_offset: tensor[]?
      per_token_scale: tensor[]?
      group_list: tensor?
      activation_input: tensor[]?
      activation_quant_scale: tensor[]?
      activation_quant_offset: tensor[]?
      split_item: int64 = split_item ?? 0
      group_type: int64
      group_list_type: int64 = group_list_type ?? 0
      act_type: int64 = act_type ?? 0
      tuning_config: int[]? = tuning_config ?? []
      out: tensor[] = y
      activation_feature_out: tensor[]? = none
      dyn_quant_scale_out: tensor[]? = none
    strided: [out]
    require: &limits
      - {that: weights <= 128, on: [A2, A3], else: 'a list can have at most 128 tensors, got {weights}'}
      - {that: 'max(weights, E) <= 1024', else: 'there can be at most 1024 weights, got {max(weights, E)}'}
      - that: not bias or B == (if T == bf16 then f32 else T)
        on: [A2, A3]
        status: 561103
        else: '`bias` must be f16 for f16, and otherwise f32, got {B}'
      - that: by_depth or not any(transposed(x[i]) for i in inputs)
        else: '`x` must not be transposed, unless `group_type` is 2'
      - that: not by_depth or (transposed(x[0]) or min(M, length) <= 1) and not transposed(weight[0])
        else: 'with `group_type` 2, `x` must be transposed and `weight` must not be'
      - that: >-
          not any(transposed(weight[i]) for i in weights)
          or all(transposed(weight[i]) or min(shape(weight[i])) <= 1 for i in weights)
        else: either every `weight` must be transposed, or none
      - that: >-
          all((if by_depth then M else K[i]) <= 65535 for i in inputs)
          and all(shape(weight[i])[if transposed(weight[i]) then -2 else -1] <= 65535 for i in weights)
        on: [A2, A3]
        else: the innermost axis in memory of `x` and of `weight` can be at most 65535
  - name: aclnnGroupedMatmulV4
    header: aclnnop/aclnn_grouped_matmul_v4.h
    source: ops-transformer/gmm/grouped_matmul
    since: 8.1.RC1
    library: transformer
    chips: [A2, A3, 950]
    inherit: true
    omits: [tuning_config, output_dtype]
    params:
      x: tensor[]
      weight: tensor[]
      bias: tensor[]?
      scale: tensor[]?
      offset: tensor[]?
      antiquant_scale: tensor[]?
      antiquant_offset: tensor[]?
      per_token_scale: tensor[]?
      group_list: tensor?
      activation_input: tensor[]?
      activation_quant_scale: tensor[]?
      activation_quant_offset: tensor[]?
      split_item: int64 = split_item ?? 0
      group_type: int64
      group_list_type: int64 = group_list_type ?? 0
      act_type: int64 = act_type ?? 0
      out: tensor[] = y
      activation_feature_out: tensor[]? = none
      dyn_quant_scale_out: tensor[]? = none
    strided: [out]
    require: *limits
samples:
  modes:
    stacked:
      set: {group_type: 0, split_item: 2, inputs: 1, weights: 1, group_list: true}
      sizes:
        - {rows: [13], K: 40, N: 24, E: 4}
        - {rows: [9], K: 7, N: 5, E: 3, split_item: 3}
        - {rows: [1], K: 1, N: 1, E: 1}
        - {rows: [48], K: 576, N: 192, E: 8}
        - {rows: [0], K: 64, N: 32, E: 2}
    weights:
      set: {group_type: 0, split_item: 3, inputs: 1, group_list: true}
      sizes: [{weights: 3, rows: [11], K: 33, N: 17}]
    concatenated:
      set: {group_type: 0, split_item: 2, group_list: false}
      sizes: [{inputs: 3, weights: 3, rows: [0], K: 19, N: 6}]
    separate:
      set: {group_type: -1, group_list: false}
      sizes:
        - {inputs: 3, weights: 3, rows: [2], K: [5, 64, 33], N: [7, 3, 16]}
        - {inputs: 1, weights: 1, rows: [2, 3], K: 9, N: 4, split_item: 1}
    weight_gradient:
      set: {group_type: 2, split_item: 3, inputs: 1, weights: 1, group_list: true, bias: false}
      sizes:
        - {rows: [6], K: 21, N: 10, parts: 4}
        - {rows: [6], K: 0, N: 10, parts: 2}
  vary:
    group_list_type: [0, 1]
  fill:
    # `split_item` 3 means the same as 2, and marks the samples whose groups stop short.
    group_list: >-
      if counted then counts(length - (split_item - 2) * length / 4) else ends(length - (split_item - 2) * length / 4)
  refused:
    - {set: {group_type: 1}, says: '`group_type` must be -1, 0 or 2'}
    - {set: {split_item: 0}, says: otherwise 2 or 3}
    - {set: {group_list_type: 2}, says: '`group_list_type` must be 0 or 1'}
    - {set: {act_type: 1}, says: '`act_type` must be 0'}
    - {set: {output_dtype: i8}, says: must be that of `x`}
    - {set: {x_dtype: int4}, says: not supported}
    - {set: {group_list: false}, says: '`group_list` must be given'}
    - {set: {rows: [2, 3]}, says: must have rank 2}
    - {set: {K: 0}, says: must not be empty}
    - {mode: weights, set: {N: [17, 18]}, says: the same shape}
    - {mode: separate, set: {weights: 2}, says: a tensor for each}
    - {mode: weight_gradient, set: {bias: true}, says: no `bias`}
