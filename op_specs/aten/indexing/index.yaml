format: 2
name: index
overload: Tensor
rust: index
doc: |
  `self[indices]`.

  The list has a tensor for each leading axis. They are broadcast together, and a negative index counts from
  the end. As in CANN, an empty tensor stands for `:`, so the last one must not be empty.
types:
  T: [floats, integers, bool, wide_unsigned, float8s, complex]
  # What stands for `:` may have any dtype.
  I: [i64, i32, i16, i8, u8, floats, bool, wide_unsigned, float8s, complex]
args:
  self: {is: 'T[*sizes]', strided: true}
  indices: {is: 'I[*shapes[i]] for i in n', mixed: true}
let:
  given: '[min(prod(shapes[i]), 1) for i in n]'
  depth: 'max([given[i] * len(shapes[i]) for i in n])'
  # The shape that the indices broadcast to, if they do.
  common: >-
    [max([if given[i] == 1 and len(shapes[i]) >= depth - axis then shapes[i][axis - depth] else 1 for i in n])
    for axis in depth]
  axes: '[if given[i] == 1 then i else n - 1 for i in n]'
  kept: reduce(sizes, axes, false)
  # It takes the place of the indexed axes if they are neighbours, and otherwise goes first.
  start: if sum(given) == n - min(axes) then min(axes) else 0
  selected: '[*kept[:start], *common, *kept[start:]]'
require:
  - {that: n > 0 and n <= len(sizes), else: '`indices` must have 1 to {len(sizes)} tensors, got {n}'}
  - {that: 'given[-1] == 1', else: 'the last of `indices` must not be empty'}
  - that: 'all(given[i] == 0 or dtype(indices[i]) in [i64, i32] for i in n)'
    else: '`indices` must have dtype i64 or i32'
  - that: all(given[i] == 0 or broadcasts(shapes[i], common) for i in n)
    else: '`indices` must broadcast together'
  - that: all(given[i] == 0 or min(indices[i]) >= -sizes[i] and max(indices[i]) < sizes[i] for i in n)
    else: 'one of `indices` is out of range for the shape {sizes}'
outputs:
  out: {is: 'T[*selected]', compare: exact}
reference: crate::cpu::aten::gather::index
aclnn:
  - name: aclnnIndex
    header: aclnnop/aclnn_index.h
    source: ops-nn/index/index/op_api/aclnn_index.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    params: &params {self: tensor, indices: 'tensor[]', out: tensor}
    types: &types
      self: {all: [floats, integers, bool], 950 since 9.1: [c64]}
    formats: plain
    strided: [out]
    idle: numel(self) == 0 or numel(out) == 0
    require:
      - &same_dtype {that: dtype(out) == dtype(self), else: '`out` must have dtype {dtype(self)}, got {dtype(out)}'}
      - &kinds
        that: 'all(numel(indices[i]) == 0 or dtype(indices[i]) in [i64, i32, bool] for i in len(indices))'
        else: '`indices` must have dtype i64, i32 or bool'
  # What only C takes: masks, whose values decide a shape, and a `:` at the end.
  - name: aclnnIndex
    since: 8.1.RC1
    when: false
    params: *params
    types: *types
    strided: [out]
    require:
      - *same_dtype
      - *kinds
      - that: len(indices) > 0 and (numel(indices[-1]) == 0 or any(dtype(indices[i]) == bool for i in len(indices)))
        else: '`indices` must have a mask, or end in an empty tensor'
samples:
  sizes:
    - {sizes: [6, 7, 5], n: 2, shapes: [1, 3]}
    - {sizes: [6, 7, 5, 4], n: 3, shapes: [0]}
    - {sizes: [9], n: 1, shapes: [4]}
    - {sizes: [4, 3], n: 1, shapes: []}
  fill: {indices: 'integers(-min(sizes), min(sizes) - 1)'}
  refused: [{set: {shapes: [2]}, says: must broadcast together}, {set: {n: 4}, says: 1 to 3 tensors}]
