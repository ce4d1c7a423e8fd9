format: 2
name: scale_each
doc: Multiplies the rows of each matrix by `factor`, or by its negative, and adds that matrix's bias.
types: {T: [f32, f16, bf16, f64]}
args:
  xs: T[M[i], K] for i in n
  factor: T[K]
keywords:
  biases: T[K]? for i in n
  mode: str = "plain"
require:
  - {that: 'mode in ["plain", "negated"]', else: "there is no mode `{mode}`"}
outputs:
  ys: T[M[i], K] for i in n
split: [K]
reference: crate::reference::scale_each
derivative: extension_derivatives:scale_each
samples:
  sizes: [{n: 3, M: [2, 0, 5], K: 4}, {n: 1, M: [3], K: 2}]
  vary: {mode: [plain, negated]}
