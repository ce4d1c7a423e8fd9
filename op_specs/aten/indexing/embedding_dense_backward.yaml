format: 2
name: embedding_dense_backward
rust: embedding_backward
doc: The gradient of an embedding's weight. Each row is the sum of the rows of `grad_output` that have its index.
types:
  T: [floats]
  I: [i64, i32, i16, i8, u8, bool, floats]
args:
  grad_output: T[*rows, D]
  indices: I[*tokens]
  num_weights: int
  padding_idx: {is: int? = none, doc: 'A row that stays zero. A negative one, such as PyTorch''s -1, is none.'}
  scale_grad_by_freq: {is: bool = false, doc: Whether each sum is divided by the number of its terms.}
require:
  - {that: num_weights >= 0, else: '`num_weights` must not be negative, got {num_weights}'}
  - {that: D == 0 or prod(tokens) == prod(rows), else: '`indices` must have {prod(rows)} elements, got {tokens}'}
  - {that: 'within(indices, [num_weights])', else: 'each of `indices` must be from 0 to below {num_weights}'}
outputs:
  out: T[num_weights, D]
reference: crate::reference::aten::indexing::embedding_backward
cpu: crate::cpu::aten::scatter::embedding_backward
aclnn:
  - name: aclnnEmbeddingDenseBackward
    header: aclnnop/aclnn_embedding_dense_backward.h
    source: ops-nn/index/embedding_dense_grad_v2/op_api/aclnn_embedding_dense_backward.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    params:
      grad_output: tensor
      indices: tensor
      num_weights: uint64
      # No row has this index. torch_npu passes -1, which is no `uint64` in Rust.
      padding_idx: uint64 = padding_idx ?? 9223372036854775807
      scale_grad_by_freq: bool
      out: tensor
    types:
      grad_output|out: [floats, not f64]
      indices: [integers, bool, floats, not bf16]
    formats: plain
    casts: {out: any}
    strided: [out]
    workarounds:
      - {on: [since 8.1], when: '(padding_idx ?? 0) < 0', pass: {padding_idx: 9223372036854775807}}
samples:
  sizes:
    - {rows: [3, 5], D: 6, tokens: [3, 5], num_weights: 7}
    - {rows: [4], D: 3, tokens: [2, 2], num_weights: 9}
    - {rows: [0], D: 3, tokens: [0], num_weights: 2}
  vary: {padding_idx: [none, 1, -1], scale_grad_by_freq: [false, true]}
  fill: {indices: 'integers(0, num_weights - 1)'}
  refused: [{set: {tokens: [14]}, says: must have 15 elements}]
