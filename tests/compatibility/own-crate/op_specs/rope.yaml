name: rope
doc: Negates, under a C name that was free in the first release and is now built in.
args:
  x: f32[*sizes]
outputs:
  y: f32[*sizes]
reference: crate::rope
aclnn:
  - name: aclnnRotaryPositionEmbedding
    custom_package: true
    params: {x: 'f32[*sizes]', y: 'f32[*sizes]'}
samples:
  sizes: [{sizes: [2, 3]}]
