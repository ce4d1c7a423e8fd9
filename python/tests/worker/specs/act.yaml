format: 2
name: act
doc: Does as it is told.
args: {how: str}
outputs: {y: 'f16[1]', process: 'i64[1]'}
reference: golden.py:act
aclnn:
  - {name: aclnnAct, inherit: true, params: {how: str, y: tensor, process: tensor}}
