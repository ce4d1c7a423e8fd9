format: 2
name: exchange
doc: Fills each slot with `value`, and returns what they held.
args:
  slots: mut f32[M[i], K] for i in n
  value: float
outputs:
  slots: {returned: false}
  before: f32[M[i], K] for i in n
reference: crate::reference::exchange
samples:
  sizes: [{n: 2, M: [2, 3], K: 4, value: 0.5}]
