format: 2
name: softmax
overload: int
rust: softmax
doc: '`exp(self) / sum(exp(self))` along an axis.'
types: {T: [floats, float8s]}
args:
  self: T[*sizes]
  dim: int
let:
  axis: wrap(dim, rank(self))
outputs:
  out: {is: 'T[*sizes]', may_alias: [self]}
reference: crate::reference::aten::softmax::softmax
cpu: crate::cpu::aten::softmax::softmax
aclnn:
  - name: aclnnSoftmax
    header: aclnnop/aclnn_softmax.h
    source: ops-nn/activation/softmax_v2/op_api/aclnn_softmax.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, dim: int64, out: tensor}
    types: {self|out: [floats]}
    casts: [out]
    strided: [out]
    idle: numel(self) == 0
samples:
  sizes:
    - {sizes: [3, 4, 37], dim: -1}
    - {sizes: [5, 6, 4], dim: 1}
    - {sizes: [], dim: 0}
    - {sizes: [0, 3], dim: 1}
  fill: {self: 'normal(0, 3)'}
  refused: [{set: {dim: 3}, says: out of range}]
