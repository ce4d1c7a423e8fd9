format: 2
name: adamw_
overload: amsgrad
rust: adamw_amsgrad_in_place
doc: As `adamw_`, but it divides by the greatest `exp_avg_sq` so far, which `max_exp_avg_sq` keeps.
types:
  T: &any [floats]
  M: *any
  V: *any
  X: *any
  G: *any
  S: [f32, i64]
args:
  self: mut T[*sizes]
  exp_avg: mut M[*sizes]
  exp_avg_sq: mut V[*sizes]
  max_exp_avg_sq: mut X[*sizes]
  grad: G[*sizes]
  step: S[*step_sizes]
keywords:
  lr: float = 0.001
  beta1: float = 0.9
  beta2: float = 0.999
  weight_decay: float = 0.01
  eps: float = 1e-8
  maximize: bool = false
require:
  - {that: prod(step_sizes) == 1, else: '`step` must have one element, got {step}'}
reference: crate::reference::aten::optimizer::adamw_amsgrad
cpu: crate::cpu::aten::optimizer::adamw_amsgrad
aclnn:
  - name: aclnnApplyAdamWV2
    header: aclnnop/aclnn_apply_adam_w_v2.h
    source: ops-nn/optim/apply_adam_w_v2/op_host/op_api/aclnn_apply_adam_w_v2.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    params:
      self: tensor
      exp_avg: tensor
      exp_avg_sq: tensor
      max_exp_avg_sq: tensor
      grad: tensor
      step: tensor
      lr: float
      beta1: float
      beta2: float
      weight_decay: float
      eps: float
      amsgrad: bool = true
      maximize: bool
    types:
      T|M|V|X|G: [f32, f16, bf16]
    strided: [self, exp_avg, exp_avg_sq, max_exp_avg_sq]
samples:
  sizes: [{sizes: [3, 37], step_sizes: []}, {sizes: [2, 3, 5], step_sizes: [1]}, {sizes: [0, 4], step_sizes: []}]
  vary: {lr: [0.001, 0.5], weight_decay: [0.01, 0.0], maximize: [false, true]}
  fill: {exp_avg_sq: 'uniform(0, 2)', max_exp_avg_sq: 'uniform(0, 2)', step: 'integers(0, 9)'}
  refused: [{set: {step_sizes: [2]}, says: one element}]
