format: 2
doc: The steps of a batch normalisation whose batch is spread over devices, and of its gradients.
emulate:
  aclnnBatchNormStats:
    source: ops-math/math/reduce_std_with_mean/op_api/aclnn_batch_norm_stats.cpp
    params: {input: 'T[N, C, *rest]', eps: double, mean: 'out f32[C]', invstd: 'out f32[C]'}
    types: {T: &floats [f32, f16, bf16], input: {all: [f32, f16], 950: [bf16]}}
    formats: plain
    require:
      - &channels {that: C > 0, else: '`input` must have channels, got {input}'}
    reference: statistics(input, eps)

  aclnnBatchNormReduce:
    source: ops-nn/norm/bn_training_reduce/op_api/aclnn_batch_norm_reduce.cpp
    since: '8.5'
    params: {input: 'T[N, C, H, W]', sums: 'out f32[C]', squares: 'out f32[C]'}
    types: {T: *floats}
    layouts: {input: [NCHW, NHWC], sums|squares: [ND]}
    reference: input.sum([0, 2, 3]), input.square().sum([0, 2, 3])

  aclnnBatchNormGatherStatsWithCounts:
    source: ops-nn/norm/sync_batch_norm_gather_stats_with_counts/op_host/op_api/aclnn_batch_norm_gather_stats_with_counts.cpp
    params:
      input: T[N, C, *rest]
      means: M[devices, C]
      invstds: I[devices, C]
      running_mean: mut tensor?
      running_var: mut tensor?
      momentum: double
      eps: double
      counts: K[devices]
      mean: out tensor
      invstd: out tensor
    types: {T: *floats, M: *floats, I: *floats, K: *floats, running_mean|running_var|mean|invstd: *floats}
    formats: plain
    require:
      - that: (not running_mean or shape(running_mean) == [C]) and (not running_var or shape(running_var) == [C])
        else: the running statistics must have shape [{C}]
    reference: gather_moments(means, invstds, counts, running_mean, running_var, momentum, eps)

  aclnnSyncBatchNormGatherStats:
    source: ops-nn/norm/sync_batch_norm_gather_stats/op_api/aclnn_sync_batch_norm_gather_stats.cpp
    since: '8.5'
    params:
      sums: T[devices, C]
      squares: T[devices, C]
      counts: K[devices]
      running_mean: mut T[C]
      running_var: mut T[C]
      momentum: float
      eps: float
      mean: out U[C]
      invstd: out U[C]
    types:
      T: *floats
      U: *floats
      K: [f32, f16, bf16, i32]
      sums|mean: {all: [f32, f16], 950: [bf16]}
      counts: {all: [f32, f16, i32], 950: [bf16]}
    formats: plain
    require:
      - {that: devices > 0, else: '`sums` must have a row'}
    reference: gather_sums(sums, squares, counts, running_mean, running_var, momentum, eps)

  aclnnBatchNormElemt:
    source: ops-nn/norm/batch_norm_elemt/op_host/op_api/aclnn_batch_norm_elemt.cpp
    params:
      input: T[N, C, *rest]
      weight: W[C]?
      bias: B[C]?
      mean: M[C]
      invstd: I[C]
      eps: double
      out: out tensor
    types: {T: *floats, W: *floats, B: *floats, M: *floats, I: *floats, out: *floats}
    formats: plain
    require: [*channels]
    reference: normalise(input, weight, bias, mean, invstd)

  aclnnBatchNormReduceBackward:
    source: ops-nn/norm/sync_batch_norm_backward_reduce/op_api/aclnn_batch_norm_backward_reduce.cpp
    params:
      grad: T[N, C, *rest]
      input: T[N, C, *rest]
      mean: tensor
      invstd: tensor
      weight: tensor?
      for_input: bool
      for_weight: bool
      for_bias: bool
      sum_dy: out tensor?
      sum_dy_xmu: out tensor?
      grad_weight: out tensor?
      grad_bias: out tensor?
    types: {T: *floats, mean|invstd|weight|sum_dy|sum_dy_xmu|grad_weight|grad_bias: *floats}
    formats: plain
    require:
      - that: (sum_dy and sum_dy_xmu or not for_input) and (grad_weight or not for_weight) and (grad_bias or not for_bias)
        status: 161001
        else: each result that is asked for is required
      - *channels
    reference: wanted([for_input, for_input, for_weight, for_bias], gradient_sums(grad, input, mean, invstd))

  aclnnBatchNormElemtBackward:
    source: ops-nn/norm/sync_batch_norm_backward_elemt/op_api/aclnn_batch_norm_elemt_backward.cpp
    params:
      grad: G[N, C, *rest]
      input: T[N, C, *rest]
      mean: M[C]
      invstd: I[C]
      weight: W[C]?
      sum_dy: S[C]
      sum_dy_xmu: X[C]
      counts: tensor
      out: out tensor
    types: {G: *floats, T: *floats, M: *floats, I: *floats, W: *floats, S: *floats, X: *floats, out: *floats, counts: [f32, f16, i32]}
    formats: plain
    require: [*channels]
    reference: input_gradient(grad, input, mean, invstd, weight, sum_dy / counts.sum(), sum_dy_xmu / counts.sum())
