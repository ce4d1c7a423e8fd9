format: 2
name: embedding
doc: The row of `weight` for each of `indices`.
types:
  T: [floats, integers, bool, wide_unsigned, float8s, complex]
  I: [i64, i32]
args:
  weight: {is: 'T[V, D]', strided: true}
  indices: I[*tokens]
require:
  - {that: 'within(indices, [V])', else: 'each of `indices` must be from 0 to below {V}'}
outputs:
  out: {is: 'T[*tokens, D]', compare: exact}
reference: crate::cpu::aten::gather::embedding
aclnn:
  - name: aclnnEmbedding
    header: aclnnop/aclnn_embedding.h
    source: ops-nn/index/embedding/op_api/aclnn_embedding.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    params: {weight: tensor, indices: tensor, out: tensor}
    types: {weight: [floats, integers, bool, complex]}
    strided: [out]
    idle: numel(weight) == 0 or numel(indices) == 0
    require:
      - {that: dtype(out) == T, else: '`out` must have dtype {T}, got {dtype(out)}'}
      - that: 'rank(out) == len(tokens) + 1 and shape(out)[:-1] == tokens and I in [i32, i64]'
        else: '`out` must have shape {tokens} and one more axis, got {out}'
samples:
  sizes: [{V: 11, D: 6, tokens: [2, 5]}, {V: 3, D: 4, tokens: []}, {V: 3, D: 4, tokens: [0]}]
  fill: {indices: 'integers(0, V - 1)'}
