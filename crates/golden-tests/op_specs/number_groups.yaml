format: 2
name: number_groups
doc: Adds to each row the number of its group. Rows after the last group are not written.
args:
  x: f32[M, D]
  counts: i64[G]
require:
  - {that: min(counts) >= 0 and sum(counts) <= M, else: '`counts` must share out at most {M} rows'}
outputs:
  y: {is: 'f32[M, D]', written: sum(counts), tolerance: {floor: tensor}}
reference: crate::number_groups
aclnn:
  - name: aclnnNumberGroups
    custom_package: true
    params: {x: 'f32[M, D]', counts: 'i64[G]', y: 'f32[M, D]'}
samples:
  sizes: [{M: 9, D: 4, G: 3}, {M: 1, D: 2, G: 1}]
  fill: {counts: counts(M * 2 / 3)}
