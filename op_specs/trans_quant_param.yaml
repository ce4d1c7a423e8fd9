format: 2
name: npu_trans_quant_param
doc: |
  Packs scales and offsets as a chip's matrix unit reads them, for `npu_quant_matmul`.

  Bits 13 to 31 are those of the f32 scale, which keeps ten bits of its mantissa. Bits 37 to 45 are the
  offset, rounded and held within -256 to 255. Bit 46 is set.
args:
  scale: f32[*scales{1..2}]
  offset: {is: 'f32[*offsets{len(scales)}]? = none', doc: 'With the shape of `scale`, unless one of the two is `[1]`.'}
  round_mode: {is: 'int? = 0', doc: '0 truncates the scale. 1 rounds it to nearest, ties to even, and a subnormal to zero.'}
let:
  sizes: if offset and scales == [1] then offsets else scales
  rounding: round_mode ?? 0
require:
  - {that: 'rounding in [0, 1]', else: '`round_mode` must be 0 or 1, got {rounding}'}
  - that: not offset or offsets == sizes or offsets == [1]
    else: '`offset` must have the shape of `scale`, or one value, got {offset} and {scale}'
outputs:
  out: {is: 'i64[*sizes]', compare: exact}
reference: crate::reference::trans_quant_param
aclnn:
  - name: aclnnTransQuantParamV3
    header: aclnnop/aclnn_trans_quant_param_v3.h
    source: ops-nn/quant/trans_quant_param_v2
    # Unverified: the torch_npu for 8.2 is the first to call it.
    since: 8.2.RC1
    library: nn
    chips: [A2, A3, 950]
    refuses_empty: [A2, A3, 950]
    inherit: true
    types: {out: [i64, u64]}
    casts: {out: any}
    params: {scale: tensor, offset: 'tensor?', round_mode: int64 = rounding, out: tensor}
    require: &row
      - {that: 'len(scales) == 1 or scales[0] == 1', on: [A2, A3], else: '`scale` must have one row, got {scale}'}
  - name: aclnnTransQuantParamV2
    header: aclnnop/aclnn_trans_quant_param_v2.h
    source: ops-nn/quant/trans_quant_param_v2
    since: 8.1.RC1
    library: nn
    chips: [A2, A3, 950]
    refuses_empty: [A2, A3, 950]
    when: rounding == 0
    inherit: true
    omits: [round_mode]
    types: {out: [i64, u64]}
    casts: {out: any}
    params: {scale: tensor, offset: 'tensor?', out: tensor}
    require: *row
samples:
  sizes:
    - {scales: [333], offsets: [333]}
    - {scales: [1], offsets: [9]}
    - {scales: [9], offsets: [1]}
    - {scales: [1, 40], offsets: [1, 40]}
    - {scales: [0], offsets: [0]}
  vary:
    round_mode: [0, 1]
  fill:
    offset: normal(0, 200)
  refused:
    - {set: {round_mode: 2}, says: must be 0 or 1}
    - {set: {offsets: [2]}, give: [offset], says: must have the shape of `scale`}
