format: 2
doc: The least and the greatest values.
emulate:
  aclnnAminmaxAll:
    source: ops-math/math/reduce_min/op_api/aclnn_aminmax_all.cpp
    params: {self: 'T[*sizes]', least: 'out T[*kept]', greatest: 'out T[*kept]'}
    types: {T: [floats, integers, bool]}
    idle: numel(self) == 0
    reference: '[extreme.reshape(least.shape) for extreme in self.aminmax()]'

  aclnnAminmaxDim:
    extends: aclnnAminmaxAll
    source: ops-math/math/reduce_min/op_api/aclnn_aminmax_dim.cpp
    params: {self: same, dim: int64, keepdim: bool}
    idle:
    reference: self.aminmax(dim=dim, keepdim=keepdim)

  aclnnAminmax:
    extends: aclnnAminmaxDim
    source: ops-math/math/reduce_min/op_api/aclnn_aminmax.cpp
    params: {dim: 'int[]'}
    reference: self.amin(dim, keepdim), self.amax(dim, keepdim)

  aclnnMaxV2:
    source: ops-math/math/reduce_max/op_api/aclnn_max_v2.cpp
    params: {self: 'T[*sizes]', dims: 'int[]', keepdim: bool, empty_means_none: bool, out: 'out T[*kept]'}
    types: {T: [floats, integers, bool]}
    reference: self if empty_means_none and not dims else self.amax(dims, keepdim)
