format: 2
name: squares
doc: The square of each tensor.
args:
  xs: f32[K[i]] for i in n
outputs:
  ys: f32[K[i]] for i in n
reference: crate::features::squares
backward:
  op: squares_backward
  args: {grad_ys: grad(ys)}
  gives: {xs: grad_xs}
samples:
  sizes: [{n: 3, K: [2, 5]}]
