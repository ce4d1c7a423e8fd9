format: 2
doc: Softmax of attention scores, fused with their scale and masks.
emulate:
  aclnnScaledMaskedSoftmax:
    source: ops-nn/vfusion/scaled_masked_softmax_v2/op_host/op_api/aclnn_scaled_masked_softmax.cpp
    params:
      x: T[B, N, S, KS]
      mask: &mask (bool)[*mask_heads{2} to heads, S, KS]
      scale: double
      triangular: bool
      out: out T[B, N, S, KS]
    types: &floats {T: [f32, f16, bf16]}
    strided: []
    let: &heads {heads: '[B, N]'}
    require: &limits
      - {that: KS > 0 and KS <= 4096, on: [A2, A3], else: 'a row must have from 1 to 4096 scores, got {KS}'}
      - {that: KS > 0 and KS <= 8192, on: [950], else: 'a row must have from 1 to 8192 scores, got {KS}'}
      - {that: not triangular, else: '`triangular` must be false'}
    # The kernel's own value for a hidden score.
    reference: (scale * x).masked_fill(mask, -10000).softmax(-1)

  aclnnScaledMaskedSoftmaxBackward:
    source: ops-nn/vfusion/scaled_masked_softmax_grad_v2/op_host/op_api/aclnn_scaled_masked_softmax_backward.cpp
    params:
      grad: T[B, N, S, KS]
      y: T[B, N, S, KS]
      mask: *mask
      scale: double
      triangular: bool
      out: out T[B, N, S, KS]
    types: *floats
    strided: []
    let: *heads
    require: *limits
    reference: (scale * y * (grad - (grad * y).sum(-1, keepdim=True))).masked_fill(mask, 0)

  aclnnMaskedSoftmaxWithRelPosBias:
    source: ops-nn/norm/masked_softmax_with_rel_pos_bias
    chips: [A2, A3]
    params:
      x: T[*windows{1..2}, N, S, KS]
      mask: T[*mask_windows{1..3}, S, KS]?
      bias: T[*ones_before{0..2}, N, S, KS]
      scale: double
      precision: int64
      out: out T[*windows, N, S, KS]
    types: *floats
    strided: []
    reference: >-
      (scale * x + bias.view(x.shape[-3:]) if mask is None
      else (scale * x + bias).view(-1, len(mask := mask.flatten(0, -3)), *x.shape[-3:]) + mask.unsqueeze(1)).softmax(-1).view(x.shape)

  aclnnTransformBiasRescaleQkv:
    source: ops-math/math/transform_bias_rescale_qkv
    since: '8.5'
    chips: [A2, A3, 950]
    params:
      qkv: T[B, S, width]
      bias: T[width]
      heads: int64
      query: &part out T[B, heads, S, D]
      key: *part
      value: *part
    types: *floats
    strided: []
    require:
      - {that: heads > 0 and width == 3 * heads * D, else: 'a row of `qkv` must hold 3 times {heads} heads of {D}, got {width}'}
    dry_run: false
    reference: aten._transform_bias_rescale_qkv(qkv, bias, heads)
