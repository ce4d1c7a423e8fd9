format: 1
name: accumulate
doc: Adds `x` to `total`. It says nothing of strides.
args:
  total: mut f32[*sizes]
  x: f32[*sizes]
reference: crate::accumulate
aclnn:
  - name: aclnnAccumulate
    custom_package: true
    params: {total: 'f32[*sizes]', x: 'f32[*sizes]'}
