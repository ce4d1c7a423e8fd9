# Save as scale_rows.yaml.
format: 2
name: npu_scale_rows
doc: Multiplies each row by `gamma`, and can also give the row sums.
types: {T: [f16, bf16, f32]}
args:
  x: T[*rows, D]
  gamma: T[D]
keywords:
  with_sums: bool = false
require:
  - {that: D > 0, else: '`gamma` must not be empty'}
outputs:
  y: T[*rows, D]
  sums: {is: 'f32[*rows]', when: with_sums, else: none}
split: [rows]
reference: golden.py:scale_rows
aclnn:
  - name: aclnnScaleRows
    chips: [A2, A3]
    types: {T: [f16, bf16]}
    omits: [with_sums]
    params:
      gamma: T[D]
      x: T[*rows, D]
      mode: int64 = 0
      y: T[*rows, D]
      sums: f32[*rows]?
    require:
      - {that: D % 16 == 0, else: 'the last dimension must be a multiple of 16, got {D}'}
samples:
  sizes: [{rows: [3], D: 48}, {rows: [2, 5], D: 333}, {rows: [0], D: 4096}]
  vary: {with_sums: [false, true]}
  refused: [{set: {D: 0}, says: must not be empty}]
