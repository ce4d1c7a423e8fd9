format: 2
name: npu_convert_weight_to_int4pack
doc: |
  Packs each eight values of a row into an i32, the first in its lowest four bits.

  The values should be from -8 to 7. As in torch_npu, higher bits are dropped.
args:
  weight: i32[*rows{1..2}, C]
  inner_k_tiles: {is: int = 0, doc: It has no effect.}
require:
  - {that: C % 8 == 0, else: 'the last dimension of `weight` must be a multiple of 8, got {C}'}
outputs:
  packed: {is: 'i32[*rows, C / 8]', compare: exact}
split: [rows]
reference: crate::reference::convert_weight_to_int4pack
cpu: crate::cpu::convert_weight_to_int4pack
composed: crate::composed::convert_weight_to_int4pack
samples:
  sizes: [{rows: [5], C: 24}, {rows: [2, 3], C: 8}, {rows: [96], C: 1024}]
  fill:
    weight: integers(-8, 7)
  refused:
    - {set: {C: 12}, says: a multiple of 8}
