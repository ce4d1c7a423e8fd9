format: 2
name: positives
doc: The positive elements, and their positions.
args:
  x: f32[N]
outputs:
  values: {is: 'f32[N]', bounded: true}
  positions: {is: 'i64[N, 1]', bounded: values}
reference: crate::reference::positives
samples:
  sizes: [{N: 9}]
