format: 2
name: npu_vecmat
doc: A vector times a matrix.
args: {x: 'f16[K]', weight: 'f16[K, N]'}
outputs: {y: 'f16[N]'}
reference: crate::vecmat
aclnn:
  - name: aclnnVecmat
    inherit: true
    params: {x: tensor, weight: tensor, y: tensor}
    tiled: {weight: optional}
    require:
      - {that: not tiled(weight) or N % 16 == 0, else: a weight in NZ must be whole tiles}
  - name: aclnnVecmatWeightNz
    extends: aclnnVecmat
    since: '9.0'
    tiled: {weight: always}
