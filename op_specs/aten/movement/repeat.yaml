format: 2
name: repeat
doc: Tiles `self`, as many times along each axis as `repeats` says. Further entries add axes in front.
types: {T: [floats, integers, bool, wide_unsigned, float8s, complex]}
args:
  self: {is: 'T[*sizes]', strided: true}
  repeats: int[]
let:
  raised: '[*ones(len(repeats) - len(sizes)), *sizes]'
  tiled: '[raised[i] * repeats[i] for i in len(repeats)]'
require:
  - &for_each_axis {that: len(repeats) >= len(sizes), else: '`repeats` must have at least {len(sizes)} entries, got {repeats}'}
  - &counts {that: min(repeats) >= 0, else: '`repeats` must not be negative, got {repeats}'}
outputs:
  out: {is: 'T[*tiled]', compare: exact}
reference: crate::cpu::aten::movement::repeat
aclnn:
  - name: aclnnRepeat
    header: aclnnop/aclnn_repeat.h
    source: ops-math/math/tile/op_api/aclnn_repeat.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, repeats: 'int[]', out: tensor}
    types:
      self: {all: [floats, integers, bool, wide_unsigned, complex], 950: [float8s]}
    strided: [out]
    idle: numel(self) == 0 or numel(out) == 0 or 0 in repeats
    require:
      - *for_each_axis
      - *counts
      - {that: len(repeats) <= 8, else: '`repeats` must have at most 8 entries, got {repeats}'}
      - {that: dtype(out) == T, else: '`out` must have dtype {T}, got {dtype(out)}'}
samples:
  sizes:
    - {sizes: [3, 5], repeats: [2, 3]}
    - {sizes: [2, 1], repeats: [2, 1, 4]}
    - {sizes: [], repeats: []}
    - {sizes: [3], repeats: [0]}
  refused: [{set: {repeats: [2]}, says: at least 2 entries}, {set: {repeats: [2, -1]}, says: not be negative}]
