format: 2
name: npu_best_rows
doc: For the first `used` indices, the row of `cache` and its best columns. An index of -1 gives zeros.
args:
  cache: {is: 'f16[R, D]', strided: true}
  indices: i32[N, 1]
  used: int
keywords:
  with_scores: bool = false
require:
  - {that: 'within(indices, [R], -1)', else: 'each index must be -1 or below {R}'}
outputs:
  rows: {is: 'f16[N, D]', doc: The rows., written: used, tolerance: {cpu: 0.0, hardware: 1e-3, floor: tensor}}
  columns: {is: 'i32[N, 2]', compare: exact, ties: {in: rows, axis: -1}}
  scratch: {is: 'f32[4, N]', compare: opaque, unwritten: [{on: [A2, A3], from: 1, step: 2}]}
  scores: {is: 'f16[N, 2]', when: with_scores, else: none, added: true}
reference: crate::best_rows
