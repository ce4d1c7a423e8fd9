format: 2
name: npu_dynamic_quant
doc: |
  Symmetric quantisation of each row, after optional smoothing.

  With `u = input * smooth_scales`, `scale = max(abs(u)) / Q` and `y = u / scale`, with ties to even.
  `Q` is 127, 7, 448 or 57344 for i8, int4, f8e4m3 and f8e5m2. A row of zeros has scale 1. A row
  with NaN or an infinity has scale NaN and `y` 0.
types:
  T: [f16, bf16, f32]
  Index: [i32, i64]
args:
  input: T[*rows{1..7}, D]
keywords:
  smooth_scales: {is: 'T[D] | [groups, D]?', doc: 'One row, or with `group_index` one for each group.'}
  group_index: {is: 'Index[groups]?', doc: 'Where each group of rows ends. The last is the number of rows.'}
  dst_type: {is: 'dtype?', doc: 'i8 by default, or int4, f8e4m3 or f8e5m2. int4 is packed eight to an i32.'}
  quant_mode: str = "pertoken"
  dst_type_max: float = 0.0
lacks: [quant_mode, dst_type_max]
let:
  Y: dst_type ?? i8
  Stored: if Y == int4 then i32 else Y
  W: if Y == int4 then D / 8 else D
require:
  - {that: D > 0, else: the last dimension of `input` must not be empty}
  - {that: 'Y in [i8, int4, f8e4m3, f8e5m2]', else: '`dst_type` must be i8, int4, f8e4m3 or f8e5m2, got {Y}'}
  - {that: Y != int4 or D % 8 == 0, else: 'int4 needs a last dimension that is a multiple of 8, got {D}'}
  - {that: smooth_scales or not group_index, else: '`group_index` needs `smooth_scales`'}
  - that: not smooth_scales or rank(smooth_scales) == (if group_index then 2 else 1)
    else: '`smooth_scales` must have rank 2 with `group_index` and rank 1 without, got {smooth_scales}'
  - {that: groups > 0 or not group_index, else: '`group_index` must not be empty'}
  - that: not group_index or sorted(group_index) and min(group_index) >= 0 and max(group_index) == prod(rows)
    else: '`group_index` must rise from 0 or more to the number of rows, {prod(rows)}'
outputs:
  y: {is: 'Stored[*rows, W]', compare: quantised}
  scale: {is: 'f32[*rows]', compare: scale}
split: [{rows: not group_index}]
reference: crate::reference::dynamic_quant
cpu: crate::cpu::dynamic_quant
aclnn:
  - name: aclnnDynamicQuantV2
    header: aclnnop/aclnn_dynamic_quant_v2.h
    source: ops-nn/quant/dynamic_quant
    since: 8.1.RC1
    library: nn
    chips: [A2, A3, 950]
    types:
      T: [f16, bf16]
      # The first check lets i64 through, but nothing casts it, and no kernel takes it.
      Index: [i32]
      Y: {all: [i8, int4, i32], 950: [f8e4m3, f8e5m2]}
    params:
      input: T[*rows{1..7}, D]
      smooth_scales: T[D] | [groups, D]?
      group_index: Index[groups]?
      dst_type: int64 = acl_code(Stored)
      y: Y[*rows, W]
      scale: {is: 'f32[*rows]', when: D > 0, else: any}
      # Null selects symmetric quantisation.
      offset: tensor? = none
    strided: {since 8.5: [y, scale]}
    let:
      W: if Y == i32 then D / 8 else D
    require:
      - {that: D > 0, on: [before 8.5], else: the last dimension of `input` must not be empty}
      - that: (Y != i32 or D % 8 == 0) and (Y != int4 or D % 2 == 0)
        else: 'a last dimension of {D} cannot be packed into {Y}'
      - that: if smooth_scales then rank(smooth_scales) == (if group_index then 2 else 1) else not group_index
        else: '`smooth_scales` must have rank 2 with `group_index` and rank 1 without, got {smooth_scales}'
      - {that: groups <= 1024, else: 'there can be at most 1024 groups, got {groups}'}
      - that: not group_index or sorted(group_index) and min(group_index) >= 0 and max(group_index) == prod(rows)
        else: '`group_index` must rise from 0 or more to the number of rows, {prod(rows)}'
samples:
  sizes:
    - {rows: [6], D: 40, groups: 3}
    - {rows: [1], D: 1, groups: 1}
    - {rows: [2, 5], D: 333, groups: 16}
    - {rows: [48], D: 1536, groups: 8}
    - {rows: [7], D: 7168, groups: 2}
    - {rows: [0], D: 4096, groups: 2}
  vary:
    dst_type: [none, i8, int4, f8e4m3, f8e5m2]
  fill:
    smooth_scales: uniform(0.25, 2)
    group_index: ends(prod(rows))
  refused:
    - {give: [group_index], says: needs `smooth_scales`}
    - {give: [smooth_scales, group_index], says: must have rank 2}
    - {set: {dst_type: int4, D: 12}, says: multiple of 8}
    - {set: {dst_type: u8}, says: '`dst_type` must be'}
    - {set: {quant_mode: pertensor}, says: not supported}
    - {set: {rows: []}, says: rank 2 to 8}
