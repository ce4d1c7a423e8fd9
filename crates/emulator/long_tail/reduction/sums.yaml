format: 2
doc: Sums of several kinds. An empty list of axes means all.
emulate:
  aclnnLogSumExp:
    source: ops-math/math/reduce_log_sum_exp/op_api/aclnn_logsumexp.cpp
    params: {self: tensor, dims: 'int[]', keepdim: bool, out: out tensor}
    types: {self: [f32, f16, bf16, integers, bool], out: [f32, f16, bf16]}
    reference: self.logsumexp(dims or list(range(self.dim())) or 0, keepdim)

  aclnnReduceLogSum:
    source: ops-math/math/reduce_log_sum/op_api/aclnn_reduce_log_sum.cpp
    params: {self: tensor, dims: 'int[]', keepdim: bool, empty_means_none: bool, out: out tensor}
    types: {self|out: {all: [f32, f16], 950 since 9.1: [bf16]}}
    reference: >-
      torch.zeros_like(out) if not self.numel()
      else (self if empty_means_none and not dims else self.sum(dims, keepdim)).log()

  aclnnReduceNansum:
    source: ops-math/math/reduce_nansum/op_api/aclnn_reduce_nansum.cpp
    chips: [A2, A3, 950 since 9.1]
    params: {self: tensor, dims: 'int[]', keepdim: bool, result: dtype, out: 'out result[*kept]'}
    types: {self|result: {all: [f32, f16, bf16], A2|A3: [integers, bool]}}
    require:
      - {that: 'can_cast(dtype(self), result)', else: 'a sum of {dtype(self)} cannot become {result}'}
    reference: self.nansum(dims, keepdim)

  aclnnTrace:
    source: ops-math/math/trace/op_api/aclnn_trace.cpp
    params: {self: 'T[M, N]', out: 'out result[]'}
    types: {T: [floats, integers, bool, complex]}
    let: {result: if is_float(T) or is_complex(T) then T else i64}
    reference: self.diagonal().sum()

  aclnnBincount:
    source: ops-math/math/bincount/op_api/aclnn_bincount.cpp
    params: {self: 'T[N]', weights: 'W[N]?', least_length: int64, out: out tensor}
    types: {T: [integers], W: [f32, f16, f64, integers, bool], out: [f32, f64, i32, i64]}
    formats: plain
    dry_run: false
    reference: self.bincount(weights, max(least_length, out.numel()))
