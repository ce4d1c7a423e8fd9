format: 2
name: npu_runs
doc: The value of each run of equal elements, and its length.
args: {x: 'i32[N]'}
outputs:
  values: {is: 'i32[N]', bounded: true}
  lengths: {is: 'i64[N]', bounded: values}
reference: crate::runs
aclnn:
  - name: aclnnRuns
    inherit: true
    params: {x: tensor, values: tensor, lengths: tensor}
samples:
  sizes: [{N: 40}]
  fill: {x: 'integers(0, 2)'}
