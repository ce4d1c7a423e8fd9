# Save as square.yaml.
format: 2
name: my_square
doc: Squares each value.
args: {x: 'f32[N]'}
outputs: {y: 'f32[N]'}
reference: torch.square(x)
samples: {sizes: [{N: 7}]}
aclnn:
  - {name: aclnnMySquare, inherit: true, params: {x: tensor, y: tensor}}
