format: 2
name: add_each_
rust: add_each
doc: Adds each vector of `x` to that of `total`.
args:
  total: mut f32[N[i]] for i in n
  x: f32[N[i]] for i in n
outputs:
  total: {may_alias: [x]}
reference: crate::add_each
aclnn:
  - name: aclnnAddEach
    custom_package: true
    params: {total: 'tensor[]', x: 'tensor[]'}
samples:
  sizes: [{n: 3, N: [4, 7]}]
