format: 2
name: _log_softmax_backward_data
rust: log_softmax_backward
doc: 'The gradient of `log_softmax`, from its output: `grad_output - exp(output) * sum(grad_output)`.'
types: {T: [floats]}
args:
  grad_output: T[*sizes]
  output: T[*sizes]
  dim: int
let:
  axis: wrap(dim, rank(output))
outputs:
  out: {is: 'T[*sizes]', tolerance: {floor: tensor}}
reference: crate::reference::aten::softmax::log_softmax_backward
cpu: crate::cpu::aten::softmax::log_softmax_backward
aclnn:
  - name: aclnnLogSoftmaxBackward
    header: aclnnop/aclnn_logsoftmax_backward.h
    source: ops-nn/activation/log_softmax_grad/op_api/aclnn_logsoftmax_backward.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    params: {grad_output: tensor, output: tensor, dim: int64, out: tensor}
    types: {T: [floats, not f64]}
    casts: {out: any}
    strided: [out]
    idle: numel(grad_output) == 0 or numel(output) == 0
    require:
      - that: dtype(output) == dtype(grad_output) and shape(output) == shape(grad_output) and shape(out) == shape(output)
        on: [950 since 9.2]
        else: '`grad_output`, `output` and `out` must be alike even if empty, got {grad_output}, {output} and {out}'
samples:
  sizes:
    - {sizes: [3, 4, 37], dim: -1}
    - {sizes: [5, 6, 4], dim: 1}
    - {sizes: [], dim: 0}
    - {sizes: [0, 3], dim: 1}
  fill: {output: 'uniform(-6, -1)'}
  refused: [{set: {dim: 3}, says: out of range}]
