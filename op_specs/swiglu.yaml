format: 2
name: npu_swiglu
doc: |
  Cuts an axis into halves `a` and `b`, and gives `a * sigmoid(a) * b`, rounded once.
types: {T: [f16, bf16, f32]}
args:
  self: T[*before{wrap(dim, rank(self))}, W, *after]
  dim: {is: int = -1, doc: The axis to cut.}
require:
  - {that: W % 2 == 0, else: '`self` must have an even size along `dim`, got {W}'}
outputs:
  out: T[*before, W / 2, *after]
split: [before, after]
reference: crate::reference::swiglu
cpu: crate::cpu::swiglu
backward:
  op: npu_swiglu_backward
  args: {grad_output: grad(out)}
  gives: {self: grad_input}
aclnn:
  - name: aclnnSwiGlu
    header: aclnnop/aclnn_swi_glu.h
    source: ops-nn/activation/swi_glu
    since: 8.1.RC1
    library: nn
    chips: [A2, A3, 950]
    types: {T: [f16, bf16, f32]}
    params:
      self: T[*before{wrap(dim, rank(self))}, W, *after]
      dim: int64
      out: T[*before, W / 2, *after]
    require:
      - {that: W % 2 == 0, status: 561002, else: '`self` must have an even size along `dim`, got {W}'}
samples:
  sizes:
    - {before: [3], W: 40, after: [], dim: -1}
    - {before: [], W: 2, after: [], dim: 0}
    - {before: [2, 5], W: 666, after: [], dim: 2}
    - {before: [], W: 6, after: [37], dim: 0}
    - {before: [3], W: 4, after: [5, 7], dim: -3}
    - {before: [48], W: 3072, after: [], dim: -1}
    - {before: [7], W: 7168, after: [], dim: -1}
    - {before: [0], W: 4096, after: [], dim: -1}
  fill:
    self: normal(0, 3)
  refused:
    - {set: {W: 7}, says: even size}
    - {set: {dim: 2}, says: out of range}
