format: 2
name: npu_quantize
doc: |
  Quantisation with given scales: `input / scales + zero_points`, with ties to even, saturated. NaN gives 0.

  Without `div_mode` it multiplies by the scales, and their axis is the last, whatever `axis` says.
types:
  T: [f16, bf16, f32]
  S: [f32, f16, bf16]
  Z: [i8, u8, i32, S]
args:
  input: T[*before{position}, C, *after]
  scales: {is: 'S[C] | [1]', doc: 'One for each index along the axis, or one for all.'}
  zero_points: {is: 'Z[C] | [1]?', doc: With the shape of `scales`.}
  dtype: {is: dtype, doc: 'i8, or with `div_mode` u8. PyTorch may name them `qint8` and `quint8`.'}
  axis: int = 1
  div_mode: bool = true
let:
  position: if div_mode and numel(scales) != 1 then wrap(axis, rank(input)) else max(rank(input) - 1, 0)
require:
  - that: dtype == i8 or div_mode and dtype == u8
    lacks: true
    else: 'only the `dtype` i8 is supported, or with `div_mode` u8, got {dtype}'
  - {that: div_mode or axis >= -1, lacks: true, else: 'without `div_mode` only the last axis is supported, got {axis}'}
  - that: not zero_points or shape(zero_points) == shape(scales)
    else: '`zero_points` must have the shape of `scales`, got {zero_points} and {scales}'
outputs:
  out: {is: 'dtype[*before, C, *after]', compare: quantised}
split: [before, C, after]
reference: crate::reference::quantize
cpu: crate::cpu::quantize
aclnn:
  - name: aclnnQuantize
    header: aclnnop/aclnn_quantize.h
    source: ops-nn/quant/quantize
    since: 8.1.RC1
    library: nn
    chips: [A2, A3, 950]
    when: div_mode
    formats: plain
    inherit: true
    types:
      zero_points: {all: [i8, u8, i32, bf16], 950: [f32]}
    params: {x: tensor = input, scales: tensor, zero_points: 'tensor?', dtype: dtype, axis: int32, out: tensor}
    strided: [out]
    require:
      - that: S != bf16 or T == bf16 and (not zero_points or Z == bf16)
        else: bf16 `scales` need a bf16 input and bf16 zero points
  - name: aclnnAscendQuantV3
    header: aclnnop/aclnn_ascend_quant_v3.h
    source: ops-nn/quant/ascend_quant_v2
    since: 8.1.RC1
    library: nn
    chips: [A2, A3, 950]
    when: not div_mode
    inherit: true
    omits: [axis]
    params:
      x: tensor = input
      scale: tensor = scales
      offset: tensor? = zero_points
      sqrt_mode: bool = false
      # The kernel rounds ties to even.
      round_mode: str = "round"
      dst_type: int32 = acl_code(dtype)
      axis: int32 = -1
      y: tensor = out
    strided: [y]
    require:
      - {that: T == f32 or S == T, else: 'the scales must have the dtype of the input, {T}, got {S}'}
      - {that: not offset or Z == S, else: 'the zero points must have the dtype of the scales, {S}, got {Z}'}
samples:
  modes:
    divided:
      set: {div_mode: true, dtype: i8}
      sizes:
        - {before: [3], C: 5, after: [7], axis: 1}
        - {before: [2, 3], C: 400, after: [], axis: -1, dtype: u8}
        - {before: [], C: 3, after: [2, 350], axis: 0}
    multiplied:
      set: {div_mode: false, dtype: i8}
      sizes:
        - {before: [2, 5], C: 333, after: []}
        - {before: [0], C: 4096, after: []}
  fill:
    input: normal(0, 40)
    scales: uniform(0.5, 2)
    zero_points: integers(0, 20)
  refused:
    - {set: {dtype: i32}, says: only the `dtype` i8}
    - {mode: multiplied, set: {dtype: u8}, says: only the `dtype` i8}
    - {mode: multiplied, set: {axis: -2}, says: only the last axis}
