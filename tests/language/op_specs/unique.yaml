format: 2
name: unique
doc: The distinct values in rising order, the place of each element among them, and their counts.
# `extras` and `unused` only put a list and a null in front of the outputs of the C function.
args:
  x: i32[N]
keywords:
  extras: i32[K[i]] for i in n?
  unused: f32[1]?
  with_counts: bool = false
outputs:
  inverse: i64[N]
  values: {is: 'i32[N]', bounded: true}
  counts: {is: 'i64[N]', bounded: values, when: with_counts, else: [0]}
reference: crate::bounded::unique
aclnn:
  - name: aclnnFindUnique
    custom_package: true
    inherit: true
    params:
      extras: tensor[]?
      unused: tensor?
      x: tensor
      with_counts: bool
      counts: tensor
      inverse: tensor
      values: tensor
samples:
  sizes: [{N: 12, n: 2, K: [1]}, {N: 0, n: 1, K: [1]}]
  vary: {with_counts: [false, true]}
  fill: {x: 'integers(-2, 3)'}
