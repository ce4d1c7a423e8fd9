format: 2
name: nll_loss_backward
doc: The gradient of `nll_loss`.
types:
  T: [floats]
  I: [i64, i32, u8]
args:
  grad_output: T[*losses{0..1}]
  self: {is: 'T[*rows{0..1}, C]', strided: true, doc: Its values have no effect.}
  target: I[*rows]
  weight: T[C]
  reduction: int
  ignore_index: int
  total_weight: T[*single]
require:
  - that: if reduction == 0 and len(rows) == 1 then losses == rows else prod(losses) == 1
    else: '`grad_output` must have an element for each loss, got {grad_output}'
  - {that: prod(single) == 1, else: '`total_weight` must have one element, got {total_weight}'}
  - {that: 'reduction in [0, 1, 2]', else: '`reduction` must be 0, 1 or 2, got {reduction}'}
  - that: within(target, [C], ignore_index)
    else: 'each of `target` must be {ignore_index}, or from 0 to below {C}'
outputs:
  out: T[*rows, C]
reference: crate::reference::aten::loss::nll_loss_backward
aclnn:
  - name: aclnnNLLLossBackward
    header: aclnnop/aclnn_nll_loss_backward.h
    source: ops-nn/loss/nll_loss_grad/op_api/aclnn_nll_loss_backward.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    params:
      grad_output: tensor
      self: tensor
      target: tensor
      weight: tensor
      reduction: int64
      ignore_index: int64
      total_weight: tensor
      out: tensor
    types: {self: [floats, not f64], target: [i64, i32, u8]}
    casts: [out]
    strided: [out]
samples:
  sizes:
    - {losses: [], rows: [13], C: 5, single: [], reduction: 1}
    - {losses: [6], rows: [6], C: 3, single: [], reduction: 0}
    - {losses: [], rows: [], C: 4, single: [], reduction: 2}
    - {losses: [], rows: [0], C: 3, single: [], reduction: 2}
  vary: {ignore_index: [-100, 1]}
  fill: {target: 'integers(0, C - 1)', weight: 'uniform(0.5, 2)', total_weight: 'uniform(5, 20)'}
  refused: [{set: {reduction: 0}, says: an element for each loss}]
