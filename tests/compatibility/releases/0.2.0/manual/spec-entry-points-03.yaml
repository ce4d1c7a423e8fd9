format: 2
name: npu_row_scales
doc: The greatest magnitude in each row.
types: {T: [f16, bf16]}
args: {x: 'T[*rows, D]'}
outputs: {scale: 'f32[*rows]'}
reference: crate::row_scales
aclnn:
  - name: aclnnRowScales
    chips: [A2, A3, 950 since 9.0]
    when: {950 before 9.1: T == f16}
    types:
      T: {all: [f16], since 9.0: [bf16]}
    params:
      x: T[*rows, D]
      scale: f32[*rows] | [*rows, 1]
    require:
      - {that: 'shape(scale) == rows', on: [before 9.0], else: '`scale` must have shape {rows}'}
