format: 2
doc: Running extremes, products and sums along an axis.
emulate:
  aclnnCummin:
    source: ops-math/math/cummin/op_api/aclnn_cummin.cpp
    params: {self: tensor, dim: int64, values: out tensor, indices: out tensor}
    types: {self|values: [floats, integers, bool], indices: [i32, i64]}
    reference: self.cummin(dim)

  aclnnCummax:
    extends: aclnnCummin
    source: ops-math/math/cummax/op_api/aclnn_cummax.cpp
    require:
      - {that: rank(self) > 0, else: '`self` must have an axis'}
    reference: self.cummax(dim)

  aclnnCumprod:
    source: ops-math/math/cumprod/op_api/aclnn_cumprod.cpp
    params: {self: tensor, dim: scalar, result: dtype, out: 'out result[*shape(self)]'}
    types: {self|result: [floats, integers, wide_unsigned]}
    require:
      - {that: dtype(dim) == i64, else: '`dim` must be an integer, got {dim}'}
    reference: (self.double() if result.is_floating_point else self.long()).cumprod(dim)

  aclnnCumsumV2:
    source: ops-math/math/cumsum/op_api/aclnn_cumsum.cpp
    params: {self: 'T[*sizes]', dim: int64, exclusive: bool, reverse: bool, out: 'out T[*sizes]'}
    types: {T: [floats, integers, complex]}
    reference: running_sum(self, dim, exclusive, reverse)
