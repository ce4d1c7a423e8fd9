format: 2
name: nll_loss_forward
rust: nll_loss
doc: 'The negative log likelihood: `-weight[target] * self[target]` for each row of log-probabilities.'
types:
  T: [floats]
  I: [i64, i32, u8]
args:
  self: T[*rows{0..1}, C]
  target: I[*rows]
  weight: {is: 'T[C]', doc: 'One for each class. CANN needs it, even if all are 1.'}
  reduction: {is: int = 1, doc: '0 for none, 1 for the weighted mean, or 2 for the sum.'}
  ignore_index: {is: int = -100, doc: A row with this target has no loss and no weight.}
require:
  - {that: 'reduction in [0, 1, 2]', else: '`reduction` must be 0, 1 or 2, got {reduction}'}
  - that: within(target, [C], ignore_index)
    else: 'each of `target` must be {ignore_index}, or from 0 to below {C}'
outputs:
  output: T[*rows] if reduction == 0 | []
  total_weight: {is: 'T[]', when: reduction != 0, else: []}
reference: crate::reference::aten::loss::nll_loss
aclnn:
  - name: aclnnNLLLoss
    header: aclnnop/aclnn_nll_loss.h
    source: ops-nn/loss/nll_loss/op_api/aclnn_nll_loss.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    params:
      self: tensor
      target: tensor
      weight: tensor
      reduction: int64
      ignore_index: int64
      out: tensor = output
      total_weight: tensor
    types: {self: [floats, not f64], target: [i64, i32, u8]}
    casts: [out, total_weight]
    reshapes: [out, total_weight]
    strided: [out, total_weight]
    require:
      - that: if reduction == 0 and len(rows) == 1 then rank(out) == 1 else rank(out) <= 1
        else: '`out` has the wrong number of axes, got {out}'
      - {that: 'numel(total_weight) == 1 and can_cast(T, dtype(total_weight))', else: '`total_weight` must be one float, got {total_weight}'}
      - {that: C > 0 or numel(target) == 0, else: '`self` must have a class for `target` to name'}
samples:
  sizes: [{rows: [13], C: 5}, {rows: [], C: 4}, {rows: [0], C: 3}]
  vary: {reduction: [1, 0, 2], ignore_index: [-100, 1]}
  fill: {self: 'uniform(-5, 0)', target: 'integers(0, C - 1)', weight: 'uniform(0.5, 2)'}
  refused: [{set: {reduction: 3}, says: 'must be 0, 1 or 2'}]
