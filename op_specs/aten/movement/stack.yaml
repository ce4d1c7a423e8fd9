format: 2
name: stack
doc: Joins tensors of one shape along a new axis `dim`, in their common dtype.
types: {T: [floats, integers, bool, wide_unsigned, float8s, complex]}
args:
  tensors: {is: 'T[*sizes] for i in n', mixed: true, strided: true}
  dim: int = 0
let:
  axis: wrap(dim, len(sizes) + 1)
  common: result_type(tensors)
require:
  - {that: n > 0, else: '`tensors` must not be empty'}
outputs:
  out: {is: 'common[*sizes[:axis], n, *sizes[axis:]]', compare: exact}
reference: crate::cpu::aten::movement::stack
aclnn:
  - name: aclnnStack
    header: aclnnop/aclnn_stack.h
    source: ops-math/conversion/pack/op_api/aclnn_stack.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    params: {tensors: 'tensor[]', dim: int64, out: tensor}
    types: {tensors|out: [floats, integers, bool, wide_unsigned, complex]}
    casts: [out]
    reshapes: [out]
    strided: [out]
    idle: n > 0 and prod(sizes) == 0
    require:
      - {that: 'axis >= 0 and all(shape(tensors[i]) == sizes for i in n)', else: '`tensors` must have one shape'}
samples:
  sizes:
    - {n: 3, sizes: [2, 5], dim: 1}
    - {n: 2, sizes: [4, 3], dim: -1}
    - {n: 2, sizes: [], dim: 0}
  refused: [{set: {dim: 3}, says: out of range}]
