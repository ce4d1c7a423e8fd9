format: 2
doc: Norms over the axes of `gamma`, fused with a residual sum or a cast.
emulate:
  aclnnAddLayerNorm:
    source: ops-nn/norm/add_layer_norm
    params:
      x1: X1[*sizes]
      x2: X2[*sizes]
      gamma: W[*columns]
      beta: W[*columns]
      bias: tensor?
      eps: double
      with_sum: bool
      y: out Y[*sizes]
      mean: out f32[*statistics]
      rstd: out f32[*statistics]
      x: out Y[*sum_sizes]
    types: {X1: &floats [f32, f16, bf16], X2: *floats, W: *floats, Y: *floats, bias: *floats}
    strided: []
    require:
      - {that: Y == (if X1 == X2 then X1 else f32), else: '`y` must have the dtype of the inputs, or f32 if they differ, got {y}'}
    reference: add_layer_norm(x1 + x2 + (0 if bias is None else bias), gamma, beta, eps, with_sum, mean.shape)

  aclnnAddLayerNormGrad:
    source: ops-nn/norm/add_layer_norm_grad
    params:
      dy: Y[*sizes]
      x1: X1[*sizes]
      x2: X2[*sizes]
      rstd: f32[*statistics]
      mean: f32[*statistics]
      gamma: W[*columns]
      dsum: S[*sizes]?
      dx: out X[*sizes]
      dgamma: out f32[*columns]
      dbeta: out f32[*columns]
    types: {X1: *floats, X2: *floats, W: *floats, Y: *floats, S: *floats, X: *floats}
    strided: []
    reference: layer_norm_gradients(dy, x1 + x2, gamma, mean, rstd, dsum)

  aclnnDeepNorm:
    source: ops-nn/norm/deep_norm
    params:
      x: T[*sizes{2..8}]
      gx: T[*sizes]
      beta: T[*columns]
      gamma: T[*columns]
      alpha: double
      eps: double
      mean: out f32[*statistics]
      rstd: out f32[*statistics]
      y: out T[*sizes]
    types: &one_float {T: *floats}
    strided: []
    reference: (found := torch.native_layer_norm(alpha * x + gx, gamma.shape, gamma, beta, eps))[1], found[2], found[0]

  aclnnDeepNormGrad:
    source: ops-nn/norm/deep_norm_grad
    params:
      dy: T[*sizes{2..8}]
      x: T[*sizes]
      gx: T[*sizes]
      gamma: T[*columns]
      mean: f32[*statistics]
      rstd: f32[*statistics]
      alpha: double
      dx: out T[*sizes]
      dgx: out T[*sizes]
      dbeta: out f32[*columns]
      dgamma: out f32[*columns]
    types: *one_float
    strided: []
    reference: alpha * (found := layer_norm_gradients(dy, alpha * x + gx, gamma, mean, rstd))[0], found[0], found[2], found[1]

  aclnnGemmaRmsNorm:
    source: ops-nn/norm/gemma_rms_norm
    chips: [A2, A3, 950]
    params: {x: 'T[*sizes]', gamma: 'T[*columns]', eps: double, y: 'out T[*sizes]', rstd: 'out f32[*statistics]'}
    types: *one_float
    strided: []
    reference: rms_norm(x, 1 + gamma, eps)

  aclnnAddRmsNormCast:
    source: ops-nn/norm/add_rms_norm_cast
    since: '8.5'
    chips: [A2, A3, 950]
    params:
      x1: T[*sizes]
      x2: T[*sizes]
      gamma: T[*columns]
      eps: double
      wide_y: out f32[*sizes]
      y: out T[*sizes]
      rstd: out f32[*statistics]
      x: out T[*sizes]
    types: {T: [f16, bf16]}
    strided: []
    reference: (found := rms_norm(x1 + x2, gamma, eps))[0], *found, x1 + x2

  aclnnInplaceAddRmsNorm:
    source: ops-nn/norm/inplace_add_rms_norm
    since: '8.5'
    chips: [A2, A3, 950]
    params: {x1: 'mut T[*sizes]', x2: 'mut T[*sizes]', gamma: 'T[*columns]', eps: double, rstd: 'out f32[*statistics]'}
    types: *one_float
    strided: []
    reference: (found := rms_norm(x1 + x2, gamma, eps))[0], x1 + x2, found[1]
