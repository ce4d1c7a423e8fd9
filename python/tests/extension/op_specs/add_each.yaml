format: 2
name: add_each_
doc: Adds each part to its total.
types: {T: [f32, bf16]}
args:
  totals: mut T[M[i], K[i]] for i in n
  parts: T[M[i], K[i]] for i in n
reference: crate::reference::add_each
derivative: extension_derivatives:add_each
samples:
  sizes: [{n: 2, M: [2, 3], K: [4, 1]}]
