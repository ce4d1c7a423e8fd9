format: 2
name: repeat_interleave
overload: self_Tensor
rust: repeat_interleave
doc: |
  Repeats each slice along `dim` as often as `repeats` says, in order. Without `dim` the input is
  flattened first.

  On an NPU, a safe call reads `repeats` back to check it, unless that tensor is read-only. The `_unchecked` forms and
  PyTorch do so only without `output_size`. With it, they trust that `repeats` is not negative and adds up to that.
types:
  T: [f16, bf16, f32, f64, bool, u8, i8, i16, u16, i32, u32, i64, u64, f8e4m3, f8e5m2, c64, c128]
  Count: [i64, i32]
args:
  self: T[*sizes]
  repeats: {is: 'Count[*counts{0..1}]', doc: 'A count for each slice, or one for all.'}
  dim: int? = none
keywords:
  output_size: {is: 'size?', doc: 'The length of the repeated axis, if the caller knows it.'}
let:
  L: if dim then sizes[wrap(dim, len(sizes))] else prod(sizes)
  uses: if prod(counts) == 1 then L else 1
  total: output_size ?? sum(repeats) * uses
  result: if dim then replace(sizes, dim, total) else [total]
require:
  - {that: len(sizes) > 0 or not dim, else: '`dim` is given, but `self` has rank 0'}
  - that: prod(counts) == 1 or prod(counts) == L
    else: '`repeats` must have 1 or {L} elements, got {prod(counts)}'
  - {that: min(repeats) >= 0, else: '`repeats` must not be negative, got {min(repeats)}'}
  - that: not output_size or output_size == sum(repeats) * uses
    else: '`output_size` must be {sum(repeats) * uses}, got {output_size}'
outputs:
  out:
    is: T[*result]
    compare: exact
    repeats: {of: self, axis: dim, by: repeats, size: output_size}
reference: crate::reference::repeat_interleave
cpu: crate::cpu::repeat_interleave
derivative: ascend_ops._derivatives:repeat_interleave
aclnn:
  - name: aclnnRepeatInterleave
    header: aclnnop/aclnn_repeat_interleave.h
    source: ops-nn/index/repeat_interleave
    since: 8.1.RC1
    library: nn
    chips: [A2, A3, 950]
    when: not dim
    types:
      T: {all: [f16, bf16, f32, bool, u8, i8, i16, i32, i64], 950: [u16, u32, u64]}
      Count: {all: [i64], since 8.5: [i32]}
    omits: [output_size]
    params:
      self: T[*sizes]
      repeats: Count[*counts{0..1}]
      output_size: int64 = numel(out)
      out: T[output_size]
    strided: [out]
    let:
      L: prod(sizes)
    require:
      - that: prod(counts) == 1 or prod(counts) == L
        else: '`repeats` must have 1 or {L} elements, got {prod(counts)}'
      - that: min(repeats) >= 0 and sum(repeats) * (if prod(counts) == 1 then L else 1) == output_size
        else: '`repeats` must not be negative, and must add up to `output_size`, {output_size}'
  - name: aclnnRepeatInterleaveWithDim
    header: aclnnop/aclnn_repeat_interleave.h
    source: ops-nn/index/repeat_interleave
    since: 8.1.RC1
    library: nn
    chips: [A2, A3, 950]
    when: dim
    types:
      T: {all: [f16, bf16, f32, bool, u8, i8, i16, i32, i64], 950: [u16, u32, u64]}
      Count: {all: [i64], since 8.5: [i32]}
    omits: [output_size]
    params:
      self: T[*sizes{1..8}]
      repeats: Count[*counts{0..1}]
      dim: int64
      output_size: int64 = shape(out)[dim]
      out: T[*replace(sizes, dim, output_size)]
    strided: [out]
    let:
      L: sizes[wrap(dim, len(sizes))]
    require:
      - that: prod(counts) == 1 or prod(counts) == L
        else: '`repeats` must have 1 or {L} elements, got {prod(counts)}'
      - that: min(repeats) >= 0 and sum(repeats) * (if prod(counts) == 1 then L else 1) == output_size
        else: '`repeats` must not be negative, and must add up to `output_size`, {output_size}'
samples:
  sizes:
    - {sizes: [5, 3], counts: [5], dim: 0}
    - {sizes: [5, 37], counts: [37], dim: -1}
    - {sizes: [2, 7, 3], counts: [1], dim: 1}
    - {sizes: [3, 4], counts: [12]}
    - {sizes: [3, 4], counts: []}
    - {sizes: [], counts: [1]}
    - {sizes: [48, 1024], counts: [48], dim: 0}
    - {sizes: [0, 4096], counts: [0], dim: 0}
  fill:
    repeats: if prod(counts) == 1 then integers(2, 3) else integers(0, 4)
  refused:
    - {set: {counts: [4]}, says: must have 1 or 5 elements}
    - {set: {dim: 2}, says: out of range}
    - {set: {output_size: 1000}, says: '`output_size` must be'}
    - {set: {counts: [5, 1]}, says: rank 0 to 1}
