format: 2
name: partition
doc: Adds `x` to `total`. With `sort`, it also gives the negative values and the others.
args:
  total: mut f32[N]
  x: f32[N]
keywords:
  sort: bool = true
outputs:
  negative: {is: 'f32[N]', bounded: true, when: sort, else: none}
  others: {is: 'f32[N]', bounded: true, when: sort, else: none}
reference: crate::bounded::partition
aclnn:
  - name: aclnnPartition
    custom_package: true
    inherit: true
    params: {total: tensor, x: tensor, sort: bool, others: 'tensor?', negative: 'tensor?'}
samples:
  sizes: [{N: 11}]
  vary: {sort: [true, false]}
