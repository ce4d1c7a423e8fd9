format: 2
name: scale_each
doc: Doubles each matrix of a list, and adds its bias.
types:
  T: [f32, f16]
args:
  x: T[M[i], D] for i in n
  bias: T[D] for i in n?
outputs:
  y: {is: 'T[M[i], D] for i in n', may_alias: [x]}
  width: {is: int = D, doc: The length of a row.}
reference: crate::scale_each
aclnn:
  - name: aclnnScaleEach
    custom_package: true
    params: {x: 'tensor[]', bias: 'tensor[]?', y: 'tensor[]'}
samples:
  sizes:
    - {n: 3, M: [2, 0, 5], D: 4}
    - {n: 12, M: 1, D: 3}
    - {n: 0, M: 1, D: 1}
