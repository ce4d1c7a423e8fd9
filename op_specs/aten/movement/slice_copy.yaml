format: 2
name: slice_copy
overload: Tensor
rust: slice
doc: A copy of `start:end:step` along `dim`, as Python reads that.
types: {T: [floats, integers, bool, wide_unsigned, float8s, complex]}
args:
  self: {is: 'T[*sizes]', strided: true}
  dim: int = 0
  start: int? = none
  end: int? = none
  step: int = 1
let:
  size: sizes[wrap(dim, len(sizes))]
  bounds: '[start ?? 0, end ?? size]'
  clamped: '[if bounds[i] < 0 then max(bounds[i] + size, 0) else min(bounds[i], size) for i in 2]'
  length: if clamped[1] > clamped[0] then (clamped[1] - clamped[0] - 1) / step + 1 else 0
require:
  - {that: len(sizes) > 0, else: '`self` must have axes'}
  - {that: step > 0, else: '`step` must be positive, got {step}'}
outputs:
  out: {is: 'T[*replace(sizes, dim, length)]', compare: exact}
reference: crate::cpu::aten::movement::slice
aclnn:
  - name: aclnnSlice
    header: aclnnop/aclnn_slice.h
    source: ops-math/conversion/slice/op_api/aclnn_slice.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, dim: int64, start: int64 = start ?? 0, end: int64 = end ?? size, step: int64, out: tensor}
    types: {self: [floats, not f64, integers, not i16, bool]}
    strided: [out]
samples:
  sizes:
    - {sizes: [3, 9, 2], dim: 1, start: 1, end: -1, step: 3}
    - {sizes: [4, 6], dim: -1, start: -4, end: 99}
    - {sizes: [5], step: 2}
    - {sizes: [5, 2], start: 3, end: 1}
  refused: [{set: {step: 0}, says: must be positive}]
