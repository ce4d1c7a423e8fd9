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
