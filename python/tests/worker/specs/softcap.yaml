format: 2
name: softcap
doc: '`cap * tanh(x / cap)`, and the number of values beyond `cap`.'
types: {T: [f16, f32]}
args:
  x: T[*sizes]
  calls: mut f32[1]
  cap: float = 30.0
require:
  - {that: cap > 0, else: '`cap` must be above 0, got {cap}'}
outputs:
  y: T[*sizes]
  beyond: i64[]
reference: golden.py:softcap
aclnn:
  - name: aclnnSoftcap
    custom_package: true
    inherit: true
    params: {cap: double, x: tensor, calls: tensor, y: tensor, beyond: tensor}
