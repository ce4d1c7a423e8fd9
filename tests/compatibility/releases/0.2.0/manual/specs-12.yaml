format: 2
name: npu_scale_groups
doc: Multiplies each group of rows by its gain.
args: {x: 'f32[M, D]', ends: 'i64[G]', gains: 'f32[G]?'}
require:
  - {that: sorted(ends), else: '`ends` must not fall'}
  - {that: not gains or G > 1, else: '`gains` needs several groups'}
outputs: {y: 'f32[M, D]'}
reference: crate::scale_groups
samples:
  sizes: [{M: 9, D: 16, G: 3}, {M: 4, D: 16, G: 1, gains: false}]
  fill: {ends: ends(M), gains: 'uniform(0.5, 2)'}
  refused: [{set: {G: 1}, give: [gains], says: needs several groups}]
