format: 2
name: flip
doc: Reverses the order along each of `dims`.
types: {T: [floats, integers, bool, wide_unsigned, float8s, complex]}
args:
  self: {is: 'T[*sizes]', strided: true}
  dims: int[]
require:
  - {that: 'distinct_axes(dims, len(sizes))', else: '`dims` must name each axis once, got {dims}'}
outputs:
  out: {is: 'T[*sizes]', compare: exact}
reference: crate::cpu::aten::movement::flip
aclnn:
  - name: aclnnFlip
    header: aclnnop/aclnn_flip.h
    source: ops-nn/index/reverse_v2/op_api/aclnn_flip.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, dims: 'int[]', out: tensor}
    types:
      self: {all: [floats, integers, bool, complex], 950: [wide_unsigned]}
    strided: [out]
samples:
  sizes:
    - {sizes: [3, 4, 5], dims: [0, -1]}
    - {sizes: [4, 6], dims: [0]}
    - {sizes: [3], dims: []}
    - {sizes: [], dims: [0]}
  refused: [{set: {dims: [2, -1]}, says: each axis once}]
