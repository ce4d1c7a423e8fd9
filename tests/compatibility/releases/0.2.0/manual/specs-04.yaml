format: 2
name: npu_decay_
doc: Adds each update to its state, and gives the norms of the rows.
types: {T: [f16, f32], U: [f16, f32]}
args:
  states: mut T[M[i], D] for i in n
  updates: {is: 'U[M[i], D] for i in n', mixed: true}
require:
  - {that: 'all(M[i] > 0 for i in n)', else: no state may be empty}
outputs:
  states: {doc: The sums., returned: false, may_alias: [updates], compare: float, tolerance: {floor: row}}
  norms: f32[M[i]] for i in n
  rows: int = sum(M[i] for i in n)
reference: crate::decay
samples:
  sizes: [{n: 3, M: [2, 5], D: 8}]
