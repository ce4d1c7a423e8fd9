format: 2
name: permute_copy
rust: permute
doc: A copy with the axes in the order of `dims`.
types: {T: [floats, integers, bool, wide_unsigned, float8s, complex]}
args:
  self: {is: 'T[*sizes]', strided: true}
  dims: int[]
let:
  permuted: '[sizes[dims[i]] for i in len(dims)]'
require:
  - that: len(dims) == len(sizes) and distinct_axes(dims, len(sizes))
    else: '`dims` must name each of {len(sizes)} axes once, got {dims}'
outputs:
  out: {is: 'T[*permuted]', compare: exact}
reference: crate::cpu::aten::movement::permute
aclnn:
  - name: aclnnPermute
    header: aclnnop/aclnn_permute.h
    source: ops-math/conversion/transpose/op_api/aclnn_permute.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, dims: 'int[]', out: tensor}
    types: {self: [floats, integers, bool, wide_unsigned, float8s, complex]}
    strided: [out]
samples:
  sizes: [{sizes: [3, 4, 5], dims: [2, 0, -2]}, {sizes: [2, 7], dims: [0, 1]}, {sizes: [], dims: []}]
  refused: [{set: {dims: [0, 1]}, says: each of 3 axes}]
