format: 2
name: npu_swiglu_backward
doc: |
  The gradient of `npu_swiglu`.

  With `s = sigmoid(a)`, its first half is `grad_output * (s + s * (1 - s) * a) * b`, and its second
  `grad_output * s * a`.
types: {T: [f16, bf16, f32]}
args:
  grad_output: T[*before, W / 2, *after]
  self: T[*before{wrap(dim, rank(self))}, W, *after]
  dim: {is: int = -1, doc: The axis that was cut.}
require:
  - {that: W % 2 == 0, else: '`self` must have an even size along `dim`, got {W}'}
outputs:
  grad_input: T[*before, W, *after]
split: [before, after]
reference: crate::reference::swiglu_backward
cpu: crate::cpu::swiglu_backward
aclnn:
  - name: aclnnSwiGluGrad
    header: aclnnop/aclnn_swi_glu_grad.h
    source: ops-nn/activation/swi_glu_grad
    since: 8.1.RC1
    library: nn
    chips: [A2, A3, 950]
    refuses_empty: [A2, A3, 950]
    types: {T: [f16, bf16, f32]}
    params:
      grad_output: T[*before, W / 2, *after]
      self: T[*before{wrap(dim, rank(self))}, W, *after]
      dim: int64
      grad_input: T[*before, W, *after]
    require:
      - {that: W % 2 == 0, status: 561002, else: '`self` must have an even size along `dim`, got {W}'}
