format: 1
name: swiglu
doc: A copy, named as a built-in operator is, and whose binding is wrong unless `x` is square.
args:
  x: f32[M, N]
outputs:
  y: f32[M, N]
reference: crate::swiglu
aclnn:
  - name: aclnnOwnSwiGlu
    custom_package: true
    chips: [A2 since 9.0]
    params: {x: 'f32[M, N]', y: 'f32[N, M]'}
samples:
  sizes: [{M: 2, N: 2}, {M: 2, N: 3}]
