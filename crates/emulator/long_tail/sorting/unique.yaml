format: 2
doc: The distinct values of a tensor.
emulate:
  aclnnUnique2:
    source: ops-nn/index/unique_consecutive/op_api/aclnn_unique2.cpp
    params:
      self: tensor
      is_sorted: bool
      with_inverse: bool
      with_counts: bool
      values: found tensor
      inverse: out tensor
      counts: found tensor
    types: {self: [floats, integers, bool, wide_unsigned], inverse|counts: [i64]}
    require:
      - {that: not (with_inverse or with_counts) or shape(inverse) == shape(self), else: '`inverse` must have shape {shape(self)}'}
      - {that: not with_counts or shape(counts) == shape(values), else: '`counts` must have shape {shape(values)}'}
    dry_run: false
    reference: wanted([True, with_inverse or with_counts, with_counts], aten._unique2(self, True, True, True))

  aclnnUnique:
    source: ops-nn/index/unique_consecutive/op_api/aclnn_unique.cpp
    params: {self: tensor, is_sorted: bool, with_inverse: bool, values: found tensor, inverse: out tensor}
    types: {self: [floats, integers, bool, wide_unsigned], inverse: [i64]}
    require:
      - {that: not with_inverse or shape(inverse) == shape(self), else: '`inverse` must have shape {shape(self)}'}
    dry_run: false
    reference: wanted([True, with_inverse], aten._unique(self, True, True))

  aclnnUniqueDim:
    source: ops-nn/index/unique_with_counts_ext2/op_host/op_api/aclnn_unique_dim.cpp
    params:
      self: tensor
      is_sorted: bool
      with_inverse: bool
      dim: int64
      values: found tensor
      inverse: out tensor
      counts: found tensor
    types: {self: [floats, integers, bool, wide_unsigned], inverse|counts: [i64]}
    require:
      - &same_dtype {that: dtype(values) == dtype(self), else: '`values` must have dtype {dtype(self)}, got {dtype(values)}'}
      - {that: 'distinct_axes([dim], rank(self))', else: '`self` has no axis {dim}'}
    idle: numel(self) == 0
    dry_run: false
    reference: wanted([True, with_inverse, True], aten.unique_dim(self, dim, True, True, True))

  # A `dim` of 1000 stands for none.
  aclnnUniqueConsecutive:
    source: ops-nn/index/unique_consecutive/op_api/aclnn_unique_consecutive.cpp
    params:
      self: tensor
      with_inverse: bool
      with_counts: bool
      dim: int64
      values: found tensor
      inverse: out tensor
      counts: found tensor
    types: {self: [floats, integers, bool, wide_unsigned, complex], inverse|counts: [i64]}
    require:
      - *same_dtype
      - {that: 'dim == 1000 or distinct_axes([dim], rank(self))', else: '`self` has no axis {dim}'}
      - {that: not is_complex(dtype(self)), lacks: true, else: runs of complex numbers are not emulated}
    dry_run: false
    reference: >-
      (None, None, None) if not self.numel() else
      wanted([True, with_inverse, with_counts], aten.unique_consecutive(self, True, True, None if dim == 1000 else dim))
