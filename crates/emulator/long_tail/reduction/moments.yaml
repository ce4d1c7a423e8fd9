format: 2
doc: Variances and deviations, with the mean. No axes means all.
emulate:
  aclnnVarMean:
    source: ops-math/math/reduce_var/op_api/aclnn_var_mean.cpp
    params: {self: tensor, dims: 'int[]?', correction: int64, keepdim: bool, spread: out tensor, mean: out tensor}
    types: {self|spread|mean: {all: [f32, f16], 950: [bf16]}}
    reference: torch.var_mean(self, dims or None, correction=correction, keepdim=keepdim)

  aclnnStdMeanCorrection:
    extends: aclnnVarMean
    source: ops-math/math/reduce_std_with_mean/op_api/aclnn_std_mean_correction.cpp
    types: {self|spread|mean: [f32, f16, bf16]}
    require:
      - that: dtype(spread) == dtype(self) and dtype(mean) == dtype(self)
        on: [A2, A3]
        else: the outputs must have dtype {dtype(self)}
    reference: torch.std_mean(self, dims or None, correction=correction, keepdim=keepdim)

  aclnnVar:
    source: ops-math/math/reduce_var/op_api/aclnn_var.cpp
    params: {self: tensor, dims: 'int[]?', unbiased: bool, keepdim: bool, out: out tensor}
    types: {self|out: [f32, f16, bf16]}
    reference: self.var(dims or None, correction=int(unbiased), keepdim=keepdim)
