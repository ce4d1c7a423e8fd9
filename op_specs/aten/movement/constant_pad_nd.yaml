format: 2
name: constant_pad_nd
rust: pad
doc: Pads with `value`. `pad` has the counts before and after the last axis, then the one before it, and so on. A negative count cuts.
types: {T: [floats, integers, bool, wide_unsigned, float8s, complex]}
args:
  self: {is: 'T[*sizes]', strided: true}
  pad: int[]
  value: scalar = 0
let:
  kept: len(sizes) - len(pad) / 2
  before: '[if i < kept then 0 else pad[2 * (len(sizes) - 1 - i)] for i in len(sizes)]'
  after: '[if i < kept then 0 else pad[2 * (len(sizes) - i) - 1] for i in len(sizes)]'
  padded: '[before[i] + sizes[i] + after[i] for i in len(sizes)]'
require:
  - that: len(pad) % 2 == 0 and len(pad) <= 2 * len(sizes)
    else: '`pad` must have two entries for each of at most {len(sizes)} axes, got {pad}'
  - that: all(sizes[i] + min(before[i], 0) + min(after[i], 0) >= 0 for i in len(sizes))
    else: '`pad` cuts more than the shape {sizes} has, got {pad}'
outputs:
  out: {is: 'T[*padded]', compare: exact}
reference: crate::cpu::aten::movement::pad
aclnn:
  - name: aclnnConstantPadNd
    header: aclnnop/aclnn_constant_pad_nd.h
    source: ops-math/conversion/pad_v3/op_api/aclnn_constant_pad_nd.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, pad: 'int[]', value: scalar, out: tensor}
    types:
      self: {all: [floats, integers, bool, wide_unsigned, complex], 950 since 9.0: [float8s]}
    strided: [out]
    require:
      - that: 'max(pad) <= 0 or not (0 in padded[kept:])'
        else: '`pad` cannot both add to an axis and leave one empty, got {pad}'
      - that: 'min(pad) >= 0 or not (T in [f8e4m3, f8e5m2])'
        else: '`pad` must not be negative for {T}, got {pad}'
samples:
  sizes:
    - {sizes: [2, 3, 5], pad: [1, 2, 0, 1]}
    - {sizes: [4, 6], pad: [-2, 3, 1, -1]}
    - {sizes: [2, 0], pad: [1, 1]}
    - {sizes: [], pad: []}
  vary: {value: [0, 3, 1.5]}
  refused: [{set: {pad: [1]}, says: two entries}, {set: {pad: [-6, 2]}, says: cuts more}]
