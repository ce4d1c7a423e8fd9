# yaml-language-server: $schema=../../op_specs/schema.json
format: 2
name: softcap
doc: Bounds logits smoothly, as `cap * tanh(x / cap)`.
types: {T: [f16, bf16, f32]}
args:
  x: T[*sizes]
  cap: float = 30.0
require:
  - {that: cap > 0, else: '`cap` must be above 0, got {cap}'}
outputs:
  y: T[*sizes]
reference: golden.py:softcap
derivative: golden.py:gradients
aclnn:
  - name: aclnnSoftcap
    custom_package: true
    inherit: true
    params: {x: tensor, cap: double, y: tensor}
samples:
  sizes: [{sizes: [3, 40]}, {sizes: [2, 5, 333]}, {sizes: [0, 4096]}]
  vary: {cap: [30, 0.5]}
  refused: [{set: {cap: 0}, says: must be above 0}]
