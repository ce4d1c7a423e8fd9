format: 2
doc: Writes elements or slices where an index or a mask says.
emulate:
  aclnnInplacePut:
    source: ops-nn/index/scatter_nd_update/op_api/aclnn_put.cpp
    params: {self: 'mut T[*sizes]', index: tensor, source: 'T[*given]', accumulate: bool}
    types: {T: [floats, integers, bool, complex], index: [i32, i64]}
    require:
      - {that: T != bf16 or not accumulate, else: bf16 cannot be accumulated}
      - {that: numel(index) == numel(source), else: '`source` must have {numel(index)} elements, got {source}'}
      - {that: numel(self) > 0 or numel(index) == 0, else: nothing can be put into an empty tensor}
    dry_run: false
    reference: self.put_(index.long(), source, accumulate)

  aclnnInplaceMaskedScatter:
    source: ops-nn/index/masked_scatter/op_api/aclnn_masked_scatter.cpp
    params: {self: 'mut T[*sizes]', mask: 'M[*masked to sizes]', source: 'T[*given]'}
    types: {T: [floats, integers, bool], M: [bool, u8]}
    dry_run: false
    reference: self.masked_scatter_(mask.bool(), source)

  aclnnInplaceFillDiagonal:
    source: ops-math/conversion/fill_diagonal_v2/op_host/op_api/aclnn_fill_diagonal.cpp
    params: {self: mut tensor, value: scalar, wraps: bool}
    types: {self: [floats, integers, bool]}
    reference: self.fill_diagonal_(value, wraps)

  aclnnScatterReduce:
    source: ops-nn/index/scatter_elements_v2/op_api/aclnn_scatter.cpp
    since: '9.2'
    params:
      self: T[*sizes]
      dim: int64
      index: tensor
      source: T[*given]
      reduction: int64
      include_self: bool
      out: out T[*sizes]
    types: {T: [floats, integers, bool, complex], index: [i32, i64]}
    require:
      - {that: reduction >= 0 and reduction <= 5, else: '`reduction` must be from 0 to 5, got {reduction}'}
      # Where CANN lacks the function, torch_npu computes the others on the CPU. Such programs keep working.
      - that: T == f32 and reduction == 1 and include_self
        on: [A2, A3]
        unreliable: true
        else: the chip takes only sums of f32 that include `self`
    reference: reduced(self, dim, index.long(), source, reduction, include_self)
    in_place: aclnnInplaceScatterReduce

  aclnnIndexAddV2:
    source: ops-nn/index/inplace_scatter_add/op_host/op_api/aclnn_index_add_v2.cpp
    since: '8.5'
    params: {self: 'T[*sizes]', dim: int64, index: tensor, source: 'T[*given]', alpha: scalar, mode: int64, out: 'out T[*sizes]'}
    types: {T: [floats, integers, bool], index: [i32, i64]}
    require:
      - {that: 'can_cast(dtype(alpha), T)', else: '`alpha` cannot become {T}, got {alpha}'}
      - {that: rank(self) == 0 or rank(source) == rank(self), else: '`source` must have {rank(self)} axes, got {source}'}
    reference: self.index_add(dim, index, source, alpha=alpha)

  aclnnScatterNd:
    source: ops-nn/index/scatter_nd/op_api/aclnn_scatter_nd.cpp
    params: {self: 'T[*sizes]', indices: 'I[*points, K]', updates: 'T[*points, *sizes[K:]]', out: 'out T[*sizes]'}
    types: {T: [f32, f16, bf16, bool], I: [i32, i64]}
    require:
      - {that: rank(self) > 0 and rank(updates) > 0, else: '`self` and `updates` must have an axis'}
      - {that: K <= rank(self), else: 'a point has at most {rank(self)} coordinates, got {K}'}
    idle: numel(self) == 0 or numel(indices) == 0
    dry_run: false
    reference: self.index_put(indices.unbind(-1), updates)

  # An index is that of a row, or else its last axis has the coordinates of a slice.
  aclnnTfScatterAdd:
    source: ops-nn/index/tf_scatter_add/op_host/op_api/aclnn_tf_scatter_add.cpp
    since: '8.5'
    params: {self: 'mut T[rows, *row]', indices: 'I[*points, K]', updates: 'T[*given]'}
    types: {T: [f32, f16, bf16, i32, i8, u8], I: [i32, i64]}
    require:
      - that: given == [*points, K, *row] or K <= rank(self) and given == [*points, *shape(self)[K:]]
        else: '`updates` must have a slice of {self} for each index, got {updates}'
    idle: numel(self) == 0 or numel(indices) == 0
    dry_run: false
    reference: >-
      self.index_put_([indices] if updates.shape == indices.shape + self.shape[1:] else indices.unbind(-1), updates, True)

  aclnnCoalesceSparse:
    source: ops-math/conversion/coalesce_sparse/op_host/coalesce_sparse_def.cpp
    since: '8.5'
    chips: [A2, A3, 950 since 9.2]
    params:
      distinct: tensor
      groups: J[N]
      indices: I[N, K]
      values: T[N, *dense]
      new_indices: out I[M, K]
      new_values: mut T[M, *dense]
    types: {I: [i32, i64], J: [i32, i64], distinct: [i32, i64], T: [f32, f16, i32]}
    strided: []
    reference: torch.zeros_like(new_indices).index_put_([groups], indices), new_values.index_add(0, groups, values)
