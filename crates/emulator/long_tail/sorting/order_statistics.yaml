format: 2
doc: The median, which is the lower of two, and the k-th least value.
emulate:
  aclnnMedian:
    source: &source ops-nn/index/gather_v2/op_api/aclnn_median.cpp
    params: {self: 'T[*sizes]', out: 'out T[*ones]'}
    types: {T: [f32, f16, bf16, integers]}
    require:
      - {that: 'T != bf16 or rank(self) == 0 or sizes[-1] != 1', else: 'in bf16, the last axis must not have size 1'}
    reference: self.median().reshape(out.shape)
  aclnnNanMedian: {extends: aclnnMedian, reference: self.nanmedian().reshape(out.shape)}

  aclnnMedianDim:
    source: *source
    params: {self: 'T[*sizes]', dim: int64, keepdim: bool, values: 'out T[*kept]', indices: 'out i64[*kept]'}
    types: {T: [f32, f16, bf16, integers]}
    require:
      - that: T != bf16 or rank(self) == 0 or sizes[wrap(dim, rank(self))] != 1
        else: in bf16, the axis must not have size 1
    reference: self.median(dim, keepdim)
  aclnnNanMedianDim: {extends: aclnnMedianDim, reference: 'self.nanmedian(dim, keepdim)'}

  aclnnKthvalue:
    source: ops-nn/index/gather_v2/op_api/aclnn_kthvalue.cpp
    params: {self: 'T[*sizes]', k: int64, dim: int64, keepdim: bool, values: 'out T[*kept]', indices: 'out i64[*kept]'}
    types: {T: [f32, f16, bf16, integers]}
    let: {length: 'if rank(self) == 0 then 1 else sizes[wrap(dim, rank(self))]'}
    require:
      - {that: k >= 1 and k <= length, else: '`k` must be from 1 to {length}, got {k}'}
    idle: numel(self) == 0
    reference: self.kthvalue(k, dim, keepdim)
