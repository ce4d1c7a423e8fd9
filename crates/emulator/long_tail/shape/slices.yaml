format: 2
doc: Copies of parts of a tensor.
emulate:
  aclnnSplitWithSize:
    source: ops-math/conversion/split_v/op_api/aclnn_split_with_size.cpp
    params: {self: tensor, lengths: 'int[]', dim: int64, out: 'out tensor[]'}
    types: &types {self|out: {all: [floats, integers, bool, complex], 950: [wide_unsigned]}}
    require:
      - {that: len(out) == len(lengths), else: '`out` must have {len(lengths)} tensors, got {len(out)}'}
    reference: list(self.split_with_sizes(lengths, dim))

  aclnnSplitTensor:
    source: ops-math/conversion/split_v/op_api/aclnn_split_tensor.cpp
    params: {self: tensor, length: uint64, dim: int64, out: 'out tensor[]'}
    types: *types
    reference: split(self, length, dim, len(out))

  aclnnSliceV2:
    source: ops-math/conversion/strided_slice_v3/op_api/aclnn_slice_v2.cpp
    params: {self: 'T[*sizes]', starts: 'int[]', ends: 'int[]', axes: 'int[]', steps: 'int[]', out: 'out T[*kept]'}
    types: {T: [f32, f16, bf16, i32, i64, i8, u8, bool]}
    require:
      - {that: 'distinct_axes(axes, rank(self))', else: '`axes` must name each axis once, got {axes}'}
    reference: sliced(self, starts, ends, axes, steps)

  aclnnStridedSlice:
    source: ops-math/conversion/strided_slice/op_api/aclnn_strided_slice.cpp
    since: '9.0'
    chips: [950]
    params:
      self: T[*sizes]
      starts: int[]
      ends: int[]
      steps: int[]
      no_start: int64
      no_end: int64
      ellipsis: int64
      new_axis: int64
      dropped: int64
      out: out T[*kept]
    types: {T: [f32, f16, bf16, integers, wide_unsigned, bool, c64, float8s]}
    reference: indexed(self, starts, ends, steps, no_start, no_end, ellipsis, new_axis, dropped)
