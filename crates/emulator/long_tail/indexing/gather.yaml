format: 2
doc: Elements or slices, picked by index.
emulate:
  aclnnTake:
    source: ops-nn/index/gather_v2/op_api/aclnn_take.cpp
    params: {self: 'T[*sizes]', index: 'I[*picked]', out: 'out T[*picked]'}
    types: {T: [floats, integers, bool, wide_unsigned, complex], I: [i32, i64]}
    formats: plain
    require:
      - {that: numel(self) > 0 or numel(index) == 0, else: nothing can be taken from an empty tensor}
    reference: self.flatten()[index.flatten()].view(index.shape)

  aclnnGatherV3:
    source: ops-nn/index/gather_v2/op_api/aclnn_gather_v3.cpp
    since: '8.5'
    params: {self: 'T[*sizes]', dim: int64, index: tensor, batch_dims: int64, mode: int64, out: 'out T[*picked]'}
    types: {T: [floats, integers, bool, complex], index: [i32, i64]}
    require:
      - that: dim == 0 and batch_dims == 0 and mode == 1
        on: [A2, A3]
        else: '`dim` and `batch_dims` must be 0, and `mode` 1'
      - {that: batch_dims == 0, lacks: true, else: batch axes are not emulated}
    reference: gathered(self, dim, index)

  aclnnGatherNd:
    source: ops-nn/index/gather_nd/op_api/aclnn_gather_nd.cpp
    params: {self: 'T[*sizes]', indices: 'I[*points, K]', from_the_end: bool, out: 'out T[*points, *sizes[K:]]'}
    types:
      T: {all: [f32, f16, bf16, i32, i64, i8, u8, bool], 950: [f64, i16, wide_unsigned]}
      I: [i32, i64]
    require:
      - {that: K >= 1 and K <= rank(self), else: 'a point must have 1 to {rank(self)} coordinates, got {K}'}
      - {that: 'from_the_end or within(indices, sizes[:K])', else: 'each point must lie in {sizes}'}
    idle: numel(self) == 0
    dry_run: false
    reference: self[indices.unbind(-1)]

  aclnnOneHot:
    source: ops-math/math/one_hot/op_api/aclnn_one_hot.cpp
    params: {self: tensor, classes: int32, hot: 'T[*one]', cold: 'T[*another]', axis: int64, out: 'out T[*sizes]'}
    types:
      self: {all: [i32, i64], 950: [u8]}
      T: {all: [f32, f16, i32, i64], 950: [i8, u8]}
    require:
      - {that: classes > 0 or classes == 0 and numel(self) > 0, else: '`classes` must be positive, got {classes}'}
      - {that: axis >= -1, else: '`axis` must be at least -1, got {axis}'}
    reference: >-
      torch.where(self[..., None] == torch.arange(classes), hot.flatten()[0], cold.flatten()[0]).movedim(-1, axis)
