format: 2
name: repeat_interleave
overload: self_int
rust: repeat_interleave_int
doc: |
  Repeats each slice along `dim` the same number of times. Without `dim` the input is flattened first.
types:
  T: [f16, bf16, f32, f64, bool, u8, i8, i16, u16, i32, u32, i64, u64, f8e4m3, f8e5m2, c64, c128]
args:
  self: T[*sizes]
  repeats: size
  dim: int? = none
keywords:
  output_size: {is: 'size?', doc: 'The length of the repeated axis, to be checked.'}
let:
  L: if dim then sizes[wrap(dim, len(sizes))] else prod(sizes)
  total: L * repeats
  result: if dim then replace(sizes, dim, total) else [total]
require:
  - {that: len(sizes) > 0 or not dim, else: '`dim` is given, but `self` has rank 0'}
  - {that: repeats >= 0, else: '`repeats` must not be negative, got {repeats}'}
  - {that: not output_size or output_size == total, else: '`output_size` must be {total}, got {output_size}'}
outputs:
  out:
    is: T[*result]
    compare: exact
    repeats: {of: self, axis: dim, by: repeats, size: output_size}
reference: crate::reference::repeat_interleave_int
cpu: crate::cpu::repeat_interleave_int
derivative: ascend_ops._derivatives:repeat_interleave
aclnn:
  - name: aclnnRepeatInterleaveInt
    header: aclnnop/aclnn_repeat_interleave.h
    source: ops-nn/index/repeat_interleave
    since: 8.1.RC1
    library: nn
    chips: [A2, A3, 950]
    when: not dim
    types:
      T: {all: [f16, bf16, f32, bool, u8, i8, i16, i32, i64], 950: [u16, u32, u64]}
    omits: [output_size]
    params:
      self: T[*sizes]
      repeats: int64
      output_size: int64 = total
      out: T[output_size]
    strided: [out]
    require:
      - that: repeats >= 0 and output_size == prod(sizes) * repeats
        else: '`repeats` must not be negative, and must give `output_size`, {output_size}, got {repeats}'
  - name: aclnnRepeatInterleaveIntWithDim
    header: aclnnop/aclnn_repeat_interleave.h
    source: ops-nn/index/repeat_interleave
    since: 8.1.RC1
    library: nn
    chips: [A2, A3, 950]
    when: dim
    types:
      T: {all: [f16, bf16, f32, bool, u8, i8, i16, i32, i64], 950: [u16, u32, u64]}
    omits: [output_size]
    params:
      self: T[*sizes{1..8}]
      repeats: int64
      dim: int64
      output_size: int64 = total
      out: T[*replace(sizes, dim, output_size)]
    strided: [out]
    require:
      - that: repeats >= 0 and output_size == sizes[wrap(dim, len(sizes))] * repeats
        else: '`repeats` must not be negative, and must give `output_size`, {output_size}, got {repeats}'
samples:
  sizes:
    - {sizes: [5, 3], repeats: 2, dim: 0}
    - {sizes: [5, 37], repeats: 3, dim: -1, output_size: 111}
    - {sizes: [2, 7, 3], repeats: 1, dim: 1}
    - {sizes: [3, 4], repeats: 5}
    - {sizes: [], repeats: 4}
    - {sizes: [3, 4], repeats: 0, dim: 1}
    - {sizes: [2, 8, 16, 128], repeats: 4, dim: 1}
    - {sizes: [0, 4096], repeats: 2, dim: 0}
  refused:
    - {set: {repeats: -1}, says: must not be negative}
    - {set: {repeats: 4611686018427387904}, says: overflows}
    - {set: {output_size: 11}, says: '`output_size` must be 10'}
    - {set: {sizes: []}, says: has rank 0}
