format: 2
name: npu_grouped_matmul
doc: |
  A matrix product for each group, such as the tokens of each expert, rounded once.

  With `group_type` 0 the groups are consecutive rows: `y[rows] = x[rows] @ weight[e] + bias[e]`.
  Either `group_list` cuts one `x`, or `x` has a tensor for each group. Rows after the last group are
  zero on the CPU, and an NPU does not write them.

  With `group_type` 2 `group_list` cuts the shared axis, as for the gradient of a weight:
  `y[e] = x[:, part] @ weight[part]`. With -1 the products are independent: `y[i] = x[i] @ weight[i] + bias[i]`.

  | `x` | `weight` | The product |
  |---|---|---|
  | A float | The same | As above |
  | i8 | i8 | `(x @ weight + bias) * scale * per_token_scale`, summed in i32. With no `scale`, the result is i32 |
  | A float | i8, or int4 from `npu_convert_weight_to_int4pack` | `x @ ((weight + antiquant_offset) * antiquant_scale) + bias` |
types:
  T: [f16, bf16, f32, i8]
  W: [T, i8, i32]
  B: [f32, T, i32]
  S: [f32, bf16]
  A: [T]
args:
  x: T[*rows[i]{1..5}, K[i]] for i in inputs
  weight:
    is: W[E, K[0], C[i]] if stacked | [K[min(i, inputs - 1)], C[i]] for i in weights
    doc: With `group_type` 0, a lone tensor holds the weights of all groups. An i32 holds eight columns.
keywords:
  bias: B[E, N] if stacked | [pack * C[i]] for i in weights?
  scale: S[E, N] if stacked | [C[i]] for i in weights?
  offset: tensor[]?
  antiquant_scale:
    is: A[E, *G{0..1}, N] if stacked | [*G{0..1}, pack * C[i]] for i in weights?
    doc: With the axis `G`, the rows of a weight form that many equal groups, each with its own scales.
  antiquant_offset: A[E, *G, N] if stacked | [*G, pack * C[i]] for i in weights?
  per_token_scale: f32[M] for i in inputs?
  group_list: i64[E] if stacked | [parts] if by_depth | [weights]?
  activation_input: tensor[]?
  activation_quant_scale: tensor[]?
  activation_quant_offset: tensor[]?
  split_item: {is: 'int? = 0', doc: '0 or 1 with `group_type` -1, and otherwise 2 or 3.'}
  group_type: {is: 'int?', doc: 'Must be given: -1, 0 or 2.'}
  group_list_type: {is: 'int? = 0', doc: '0 if `group_list` has the end of each group, 1 if it has the size.'}
  act_type: int? = 0
  tuning_config: {is: 'int[]?', doc: A hint for the NPU. It changes no result.}
  output_dtype: {is: 'dtype?', doc: 'If given, that of `x`. For i8 it must be given: f16, bf16, f32 or i32.'}
  x_dtype: dtype?
  weight_dtype: dtype?
  scale_dtype: dtype?
  per_token_scale_dtype: dtype?
lacks: [offset, activation_input, activation_quant_scale, activation_quant_offset, x_dtype, weight_dtype, scale_dtype,
        per_token_scale_dtype]
let:
  separate: group_type == -1
  by_rows: group_type == 0
  by_depth: group_type == 2
  stacked: by_rows and weights == 1
  counted: (group_list_type ?? 0) == 1
  M: sum(prod(rows[i]) for i in inputs)
  pack: if W == i32 then 8 else 1
  N: pack * C[0]
  O: output_dtype ?? T
  int8: T == i8
  scaled: int8 and O != i32
  weight_only: W != T and not int8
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
  - {that: int8 or O == T, else: '`output_dtype` must be that of `x`, {T}, got {output_dtype}'}
  - {that: not int8 or W == i8, lacks: true, else: an i8 `x` needs an i8 `weight`}
  - that: not int8 or O in [f16, bf16, f32, i32]
    lacks: true
    else: 'an i8 `x` needs an `output_dtype` of f16, bf16 or i32, or f32 on the CPU, got {O}'
  - that: scaled and scale or not scaled and not scale
    else: '`scale` must be given for an i8 `x` with a float result, and only then'
  - {that: not per_token_scale or scale and inputs == 1, else: '`per_token_scale` needs `scale`, and a single `x`'}
  - that: weight_only and antiquant_scale or not weight_only and not antiquant_scale and not antiquant_offset
    else: '`antiquant_scale` must be given for an integer `weight` with a float `x`, and it or its offset only then'
  - {that: not bias or (B == i32) == int8, else: '`bias` must be i32 for an i8 `x`, and otherwise a float, got {B}'}
  - {that: not by_depth or W == T and not int8, else: '`group_type` 2 takes only floats'}
  - {that: W != i32 or not separate, lacks: true, else: an int4 `weight` needs `group_type` 0}
  - that: prod(G) > 0 and all(K[i] % prod(G) == 0 for i in inputs)
    else: 'the {prod(G)} groups of `antiquant_scale` must divide the rows of `weight`'
  - {that: inputs > 0 and weights > 0, else: '`x` and `weight` must not be empty lists'}
  - that: not by_depth or inputs == 1 and weights == 1 and not bias
    else: '`group_type` 2 takes one `x`, one `weight` and no `bias`'
  - that: inputs == weights or by_rows and inputs == 1
    else: '`weight` must have a tensor for each of `x`, {inputs}, got {weights}'
  - {that: group_list or separate or inputs > 1, else: '`group_list` must be given, to cut one `x` into groups'}
  - {that: not group_list or not separate, else: '`group_type` -1 takes no `group_list`'}
  - {that: not group_list or inputs == 1, lacks: true, else: 'several tensors in `x` are the groups, and take no `group_list`'}
  - {that: not group_list or numel(group_list) > 0, else: '`group_list` must not be empty'}
  - that: separate and not per_token_scale or all(len(rows[i]) == 1 for i in inputs)
    else: 'each `x` must have rank 2, unless `group_type` is -1 and there is no `per_token_scale`'
  - that: not by_rows or all(C[i] == C[0] for i in weights)
    else: 'with `group_type` 0, every `weight` must have the same number of columns'
  - {that: 'by_depth or all(K[i] > 0 for i in inputs)', else: the shared dimension must not be empty}
  - that: not group_list or counted or sorted(group_list) and min(group_list) >= 0 and max(group_list) <= length
    else: 'the ends in `group_list` must rise from 0 or more to at most {length}'
  - that: not group_list or not counted or min(group_list) >= 0 and sum(group_list) <= length
    else: 'the sizes in `group_list` must not be negative, and add up to at most {length}'
outputs:
  y:
    is: O[M, N] if by_rows | [parts, M, N] if by_depth | [*rows[i], C[i]] for i in (if separate then inputs else 1)
    written: (if counted then sum(group_list) else max(group_list)) if by_rows and group_list
# With no tokens at all, CANN may leave the gradient of the weights unwritten.
idle: by_depth and length == 0
reference: crate::reference::grouped_matmul
cpu: {function: crate::cpu::grouped_matmul, transposed: [x, weight]}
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
    tiled: {weight: optional}
    require: &limits
      - {that: weights <= 128, on: [A2, A3], else: 'a list can have at most 128 tensors, got {weights}'}
      - {that: 'max(weights, E) <= 1024', else: 'there can be at most 1024 weights, got {max(weights, E)}'}
      - {that: W == T and not int8 or T != f32 and O != f32, else: 'with integer weights, the result cannot be f32'}
      - that: not scale or (S == bf16) == (O == bf16)
        on: [A2, A3]
        else: '`scale` must be bf16 for a bf16 result, and f32 for an f16 one, got {S}'
      - {that: not weight_only or antiquant_offset, on: [A2, A3], else: '`antiquant_offset` must be given'}
      - {that: W == i32 or len(G) == 0, on: [A2, A3], else: only int4 can have groups of scales}
      # C would take its words to run along the rows.
      - {that: 'W != i32 or not transposed(weight[0])', else: an int4 `weight` must not be transposed}
      - that: not bias or int8 or B == (if T == bf16 then f32 else T)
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
          and all(shape(weight[i])[if transposed(weight[i]) then -2 else -1] * pack <= 65535 for i in weights)
        on: [A2, A3]
        else: the innermost axis in memory of `x` and of `weight` can be at most 65535
      - that: all(tiled(weight[i]) == tiled(weight[0]) for i in weights)
        else: either every `weight` must be in NZ, or none
      - that: not tiled(weight[0]) or W == T and T != f32 and not by_depth
        lacks: true
        else: a `weight` in NZ is supported in f16, bf16 or i8, beside an `x` of that dtype, and not with `group_type` 2
      - that: >-
          not tiled(weight[0]) or all(
            shape(weight[i])[-1] % 16 == 0 and shape(weight[i])[-2] % 16 == 0
            and (not int8 or shape(weight[i])[if transposed(weight[i]) then -2 else -1] % 32 == 0) for i in weights
          )
        else: a `weight` in NZ must be whole tiles, of 16 rows and 32 bytes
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
    tiled: {weight: optional}
    require: *limits
  - name: aclnnGroupedMatmulWeightNz
    extends: aclnnGroupedMatmulV5
    header: aclnnop/aclnn_grouped_matmul_weight_nz.h
    since: 8.5.0
    params:
      tuning_config: same
      # Only an int4 `weight` has such groups.
      quant_group_size: {is: int64 = 0, any: true}
    tiled: {weight: always}
samples:
  modes:
    stacked:
      set: {group_type: 0, split_item: 2, inputs: 1, weights: 1, group_list: true,
            scale: false, per_token_scale: false, antiquant_scale: false, antiquant_offset: false}
      sizes:
        - {rows: [13], K: 40, C: 24, E: 4}
        - {rows: [30], K: 7, C: 5, E: 3, split_item: 3}
        - {rows: [48], K: 256, C: 96, E: 3}
        - {rows: [0], K: 64, C: 32, E: 2, T: bf16, W: bf16, bias: false}
    weights:
      set: {group_type: 0, split_item: 3, inputs: 1, group_list: true, T: f16, W: f16,
            scale: false, per_token_scale: false, antiquant_scale: false, antiquant_offset: false}
      sizes: [{weights: 3, rows: [11], K: 33, C: 17}]
    concatenated:
      set: {group_type: 0, split_item: 2, group_list: false, group_list_type: 0,
            scale: false, per_token_scale: false, antiquant_scale: false, antiquant_offset: false}
      sizes: [{inputs: 3, weights: 3, rows: [0], K: [19, 5, 33], C: 6}]
    separate:
      set: {group_type: -1, group_list: false, group_list_type: 0,
            scale: false, per_token_scale: false, antiquant_scale: false, antiquant_offset: false}
      sizes:
        - {inputs: 3, weights: 3, rows: [2], K: [5, 64, 33], C: [7, 3, 16]}
        - {inputs: 1, weights: 1, rows: [2, 3], K: 9, C: 4, split_item: 1, T: f32, W: f32}
    weight_gradient:
      set: {group_type: 2, split_item: 3, inputs: 1, weights: 1, group_list: true, bias: false,
            scale: false, per_token_scale: false, antiquant_scale: false, antiquant_offset: false}
      sizes:
        - {rows: [12], K: 21, C: 10, parts: 4}
        - {rows: [6], K: 0, C: 10, parts: 2, T: f16, W: f16}
    w8a8:
      set: {group_type: 0, split_item: 2, inputs: 1, weights: 1, group_list: true, T: i8, W: i8, B: i32, scale: true,
            antiquant_scale: false, antiquant_offset: false}
      sizes:
        - {rows: [24], K: 70, C: 19, E: 3, output_dtype: bf16, S: bf16}
        - {rows: [5], K: 9, C: 4, weights: 2, output_dtype: f16, S: f32, group_list_type: 1}
        - {rows: [9], K: 33, C: 8, E: 3, output_dtype: i32, scale: false, per_token_scale: false, group_list_type: 1}
    weight_only:
      set: {group_type: 0, split_item: 2, inputs: 1, weights: 1, group_list: true, W: i32, antiquant_scale: true,
            scale: false, per_token_scale: false, group_list_type: 1}
      sizes:
        - {rows: [24], K: 96, C: 9, E: 3, G: [3]}
        - {rows: [5], K: 17, C: 5, weights: 2, G: [], W: i8, T: f16, B: f16, antiquant_offset: true}
        - {rows: [20], K: 1152, C: 10, E: 3, G: [6], T: bf16, B: f32, antiquant_offset: true}
  vary:
    group_list_type: [0, 1]
  fill:
    # `split_item` 3 means the same as 2, and marks the samples whose groups stop short.
    group_list: >-
      if counted then counts(length - (split_item - 2) * length / 4) else ends(length - (split_item - 2) * length / 4)
    bias: if B == i32 then integers(-20000, 20000) else normal(0, 1)
    scale: uniform(0.001, 0.01)
    per_token_scale: uniform(0.01, 0.1)
    antiquant_scale: uniform(0.01, 0.1)
    antiquant_offset: uniform(-4, 4)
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
    - {mode: weights, set: {C: [17, 18]}, says: the same number of columns}
    - {mode: separate, set: {weights: 2}, says: a tensor for each}
    - {mode: weight_gradient, set: {bias: true}, says: no `bias`}
    - {mode: weight_gradient, set: {W: i8, antiquant_scale: true, G: []}, says: takes only floats}
    - {mode: separate, set: {W: i32, antiquant_scale: true, G: []}, says: needs `group_type` 0}
    - {mode: w8a8, set: {output_dtype: none}, says: needs an `output_dtype`}
    - {mode: w8a8, set: {scale: false}, says: '`scale` must be given'}
    - {mode: weight_only, set: {G: [5]}, says: must divide the rows}
    - {set: {W: i8}, says: '`antiquant_scale` must be given'}
