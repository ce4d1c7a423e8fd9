format: 2
name: positives
doc: The values above 0.
args: {x: 'f32[N]'}
outputs:
  y: {is: 'f32[N]', bounded: true}
reference: golden.py:positives
aclnn:
  - {name: aclnnPositives, inherit: true, params: {x: tensor, y: tensor}}
