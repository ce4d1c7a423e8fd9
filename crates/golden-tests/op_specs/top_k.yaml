format: 2
name: top_k
doc: Where the `k` greatest values lie along the middle axis, greatest first.
args:
  x: f32[A, N, B]
  k: int
require:
  - {that: k >= 1 and k <= N, else: '`k` must be from 1 to {N}, got {k}'}
outputs:
  indices: {is: 'i64[A, k, B]', ties: {in: x, axis: -2}}
reference: crate::top_k
aclnn:
  - name: aclnnTopKOfMiddle
    custom_package: true
    params: {x: 'f32[A, N, B]', k: int64, indices: 'i64[A, k, B]'}
samples:
  sizes: [{A: 3, N: 12, B: 2, k: 5}]
