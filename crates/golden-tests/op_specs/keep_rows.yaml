format: 2
name: keep_rows
doc: The rows whose first value is positive.
args:
  x: f32[M, 2]
outputs:
  kept: {is: 'f32[M, 2]', bounded: true}
reference: crate::keep_rows
aclnn:
  - name: aclnnKeepRows
    custom_package: true
    inherit: true
    params: {x: tensor, kept: tensor}
samples:
  sizes: [{M: 9}, {M: 0}]
