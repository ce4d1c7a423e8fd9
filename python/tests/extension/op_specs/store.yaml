format: 2
name: store
doc: Copies `x` into `cache`, and returns nothing.
types: {T: [f32, bf16]}
args:
  cache: mut T[M, K]
  x: T[M, K]
outputs:
  cache: {returned: false}
split: [M]
reference: crate::reference::store
samples:
  sizes: [{M: 2, K: 3}]
