format: 2
name: log_softmax
overload: int
rust: log_softmax
doc: '`self - log(sum(exp(self)))` along an axis.'
types: {T: [floats]}
args:
  self: T[*sizes]
  dim: int
  dtype: {is: dtype? = none, doc: What the elements are converted to.}
let:
  axis: wrap(dim, rank(self))
  result: dtype ?? T
require:
  - {that: is_float(result), else: '`dtype` must be a float, got {result}'}
outputs:
  out: result[*sizes]
reference: crate::reference::aten::softmax::log_softmax
cpu: crate::cpu::aten::softmax::log_softmax
aclnn:
  - name: aclnnLogSoftmax
    header: aclnnop/aclnn_logsoftmax.h
    source: ops-nn/activation/log_softmax_v2/op_api/aclnn_log_softmax.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, dim: int64, out: tensor}
    types: {self|out: [floats]}
    strided: [out]
samples:
  sizes:
    - {sizes: [3, 4, 37], dim: -1}
    - {sizes: [5, 6, 4], dim: 1}
    - {sizes: [], dim: 0}
    - {sizes: [0, 3], dim: 1}
  vary: {dtype: [none, f32, f16]}
  fill: {self: 'normal(0, 3)'}
  refused: [{set: {dim: 3}, says: out of range}]
