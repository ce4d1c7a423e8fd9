format: 2
name: npu_dequant_swiglu_quant
doc: |
  The activation between two int8 products: dequantisation, SwiGLU, then `npu_dynamic_quant` to i8.

  An i32 `x` is first multiplied by `weight_scale` and `activation_scale`. Its halves then give
  `silu(gate) * value`, which is multiplied by `quant_scale`. With `group_index`, each group of rows has its
  own row of the two scales. Rows after the last group are zero on the CPU, and an NPU does not write them.
types: {T: [i32, f16, bf16, f32]}
args:
  x: T[*rows{1..7}, W]
keywords:
  weight_scale: {is: 'f32[G, W] | [W]?', doc: 'It must be given for an i32 `x`, and only then. `G` is `groups`, or else 1.'}
  activation_scale: {is: 'f32[*rows] | [*rows, 1]?', doc: Only for an i32 `x`.}
  bias: tensor?
  quant_scale: f32[G, H] | [H]?
  quant_offset: tensor?
  group_index: {is: 'i64[groups]?', doc: 'The number of rows in each group, where `npu_dynamic_quant` takes their ends.'}
  activate_left: {is: bool = false, doc: 'Whether the gates are the first half, as in `npu_swiglu`, or the second.'}
  quant_mode: {is: int = 0, doc: 'Must be 1, for a scale that is found for each row.'}
  dst_type: {is: 'dtype?', doc: 'Only i8, the default.'}
  round_mode: int?
  activate_dim: {is: 'int?', doc: 'Only the last axis, the default.'}
  swiglu_mode: int = 0
  clamp_limit: {is: float = 7.0, doc: 'It has no effect in `swiglu_mode` 0, nor have the next two.'}
  glu_alpha: float = 1.702
  glu_bias: float = 1.0
lacks: [bias, quant_offset, round_mode, swiglu_mode]
let:
  H: W / 2
  G: if group_index then groups else 1
  Y: dst_type ?? i8
  axis: activate_dim ?? -1
require:
  - {that: quant_mode == 1, lacks: true, else: 'only the `quant_mode` 1 is supported, got {quant_mode}'}
  - {that: Y == i8, lacks: true, else: 'only the `dst_type` i8 is supported, got {Y}'}
  - {that: axis == -1 or axis == len(rows), lacks: true, else: 'only the last axis is supported as `activate_dim`, got {axis}'}
  - {that: W > 0 and W % 2 == 0, else: 'the last dimension of `x` must be even and above 0, got {W}'}
  - {that: T != i32 or weight_scale, else: an i32 `x` needs `weight_scale`}
  - {that: T == i32 or not weight_scale and not activation_scale, else: only an i32 `x` takes `weight_scale` and `activation_scale`}
  - that: G <= 1 or (not weight_scale or rank(weight_scale) == 2) and (not quant_scale or rank(quant_scale) == 2)
    else: with several groups, `weight_scale` and `quant_scale` must have a row for each
  - {that: G > 0, else: '`group_index` must not be empty'}
  - {that: not group_index or len(rows) == 1, lacks: true, else: '`group_index` is supported only for an `x` of rank 2'}
  - that: not group_index or min(group_index) >= 0 and sum(group_index) <= prod(rows)
    else: '`group_index` must hold counts of 0 or more that add up to at most the number of rows, {prod(rows)}'
outputs:
  y: {is: 'Y[*rows, H]', compare: quantised, written: sum(group_index) if group_index}
  scale: {is: 'f32[*rows]', compare: scale, written: sum(group_index) if group_index}
split: [{rows: not group_index}]
reference: crate::reference::dequant_swiglu_quant
cpu: crate::cpu::dequant_swiglu_quant
aclnn:
  - name: aclnnDequantSwigluQuantV2
    header: aclnnop/aclnn_dequant_swiglu_quant_v2.h
    source: ops-nn/quant/dequant_swiglu_quant
    # Unverified: the torch_npu for 8.3 is the first to call it.
    since: 8.3.RC1
    library: nn
    chips: [A2, A3, 950]
    when: {950: dst_type or activate_dim}
    inherit: true
    types: &stored {x: [i32, f16, bf16]}
    params:
      x: tensor
      weight_scale: tensor?
      activation_scale: tensor?
      bias: tensor?
      quant_scale: tensor?
      quant_offset: tensor?
      group_index: tensor?
      activate_left: bool
      quant_mode: &mode {is: str, map: {0: static, 1: dynamic}}
      dst_type: int64 = acl_code(Y)
      round_mode: str = "rint"
      activate_dim: int64 = axis
      swiglu_mode: int64
      clamp_limit: double
      glu_alpha: double
      glu_bias: double
      y: tensor
      scale: tensor
    require: &limits
      - that: not group_index or W % 64 == 0
        on: [A2, A3]
        status: 561002
        else: 'with `group_index`, the last dimension of `x` must be a multiple of 64, got {W}'
      - that: not group_index or W <= 7232
        on: [A2, A3]
        unreliable: true
        else: 'with `group_index`, the last dimension of `x` can be at most 7232, got {W}'
  - name: aclnnDequantSwigluQuant
    header: aclnnop/aclnn_dequant_swiglu_quant.h
    source: ops-nn/quant/dequant_swiglu_quant
    since: 8.1.RC1
    library: nn
    chips: [A2, A3, 950]
    inherit: true
    omits: [activate_dim, clamp_limit, glu_alpha, glu_bias]
    types: *stored
    params:
      x: tensor
      weight_scale: tensor?
      activation_scale: tensor?
      bias: tensor?
      quant_scale: tensor?
      quant_offset: tensor?
      group_index: tensor?
      activate_left: bool
      quant_mode: *mode
      y: tensor
      scale: tensor
    require: *limits
samples:
  modes:
    whole:
      set: {quant_mode: 1, group_index: false}
      sizes:
        - {rows: [6], W: 64}
        - {rows: [2, 3], W: 666}
        - {rows: [0], W: 4096}
    grouped:
      set: {quant_mode: 1, group_index: true}
      sizes:
        - {rows: [13], W: 128, groups: 4}
  vary:
    activate_left: [true, false]
  fill:
    x: if T == i32 then integers(-20000, 20000) else normal(0, 2)
    weight_scale: uniform(0.0001, 0.0003)
    activation_scale: uniform(0.5, 2)
    quant_scale: uniform(0.25, 2)
    group_index: counts(prod(rows) - 2)
  refused:
    - {set: {quant_mode: 0}, says: only the `quant_mode` 1}
    - {set: {swiglu_mode: 1}, says: not supported}
    - {set: {W: 7}, give: [weight_scale], says: must be even}
    - {says: needs `weight_scale`}
    - {set: {T: bf16}, give: [weight_scale], says: only an i32 `x` takes}
