format: 2
name: cat
doc: Joins tensors along `dim`, in their common dtype. A tensor of shape `[0]` joins any others.
types: {T: [floats, integers, bool, wide_unsigned, float8s, complex]}
args:
  tensors: {is: 'T[*sizes[i]] for i in n', mixed: true, strided: true}
  dim: int = 0
let:
  leader: 'min([if sizes[i] == [0] then n - 1 else i for i in n])'
  first: sizes[leader]
  axis: if first == [0] then 0 else wrap(dim, len(first))
  length: sum(if sizes[i] == [0] then 0 else sizes[i][axis] for i in n)
  common: result_type(tensors)
require:
  - {that: n > 0, else: '`tensors` must not be empty'}
  - {that: len(first) > 0, else: '`tensors` must have axes'}
  - that: all(sizes[i] == [0] or replace(sizes[i], axis, 0) == replace(first, axis, 0) for i in n)
    else: 'each of `tensors` must have shape {first}, but for axis {axis}'
outputs:
  out: {is: 'common[*replace(first, axis, length)]', compare: exact}
reference: crate::cpu::aten::movement::cat
aclnn:
  - name: aclnnCat
    header: aclnnop/aclnn_cat.h
    source: ops-math/conversion/concat_d/op_api/aclnn_cat.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    params: {tensors: 'tensor[]', dim: int64, out: tensor}
    types:
      tensors|common|out: {all: [floats, integers, bool, c64], 950: [wide_unsigned], 950 since 9.0: [float8s]}
    formats: same
    casts: {out: any}
    reshapes: [out]
    strided: [out]
    idle: all(sizes[i] == [0] for i in n)
    require:
      - that: all(sizes[i] == [0] or can_cast(dtype(tensors[i]), dtype(out)) for i in n)
        else: '`out` has dtype {dtype(out)}, and cannot hold each of `tensors`'
samples:
  sizes:
    - {n: 3, sizes: [2, -3, 4], dim: 1}
    - {n: 2, sizes: [3, -1], dim: -1}
    - {n: 3, sizes: [0], dim: 0}
    - {n: 1, sizes: [2, 5], dim: 0}
  refused: [{set: {dim: 0}, says: but for axis 0}, {set: {dim: 3}, says: out of range}]
