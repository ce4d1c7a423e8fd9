format: 2
doc: The last projection and the cross entropy of a vocabulary that is split over devices, in three steps.
emulate:
  aclnnFusedLinearOnlineMaxSum:
    source: ops-nn/matmul/fused_linear_online_max_sum
    since: '8.5'
    chips: [A2, A3]
    params:
      x: T[M, H]
      weight: T[V, H]
      target: I[M]
      start: int64
      end: int64
      most: out f32[M]
      total: out f32[M]
      predicted: out f32[M]
      is_elsewhere: out u8[mask_bytes]
      local_target: out I[M]
      logits: out T[M, V]?
    types: &types {T: [f16, bf16], I: [i32, i64]}
    let: &bytes {mask_bytes: (M + 7) / 8}
    require:
      - {that: V > 0 and start >= 0 and end >= start, else: 'the vocabulary from {start} to {end}, with {V} words, is empty'}
    dry_run: false
    reference: statistics(x @ weight.T, target, start, end, logits)

  aclnnFusedCrossEntropyLossWithMaxSum:
    source: ops-nn/loss/fused_cross_entropy_loss_with_max_sum
    since: '8.5'
    chips: [A2, A3, 950]
    params:
      most: f32[M]
      total: f32[M]
      predicted: f32[M]
      smoothing: float
      x: tensor?
      weight: tensor?
      logits: T[M, V]?
      loss: out f32[M]
      softmax: out f32[M, V]?
    types: {T: [f32, f16, bf16]}
    require:
      - &unsmoothed {that: smoothing == 0, else: '`smoothing` must be 0, got {smoothing}'}
    reference: total.log() - predicted, None if logits is None else probabilities(logits, most, total)

  aclnnFusedLinearCrossEntropyLossGrad:
    source: ops-nn/matmul/fused_linear_cross_entropy_loss_grad
    since: '8.5'
    chips: [A2, A3]
    params:
      grad: f32[M]
      x: T[M, H]
      weight: T[V, H]
      is_elsewhere: u8[bytes]
      local_target: I[M]
      smoothing: float
      most: f32[M]?
      total: f32[M]?
      softmax: f32[M, V]?
      grad_x: out T[M, H]
      grad_weight: out T[V, H]
    types: *types
    let: *bytes
    require:
      - *unsmoothed
      - {that: bytes >= mask_bytes, else: '`is_elsewhere` must have a bit for each of {M} rows, got {is_elsewhere}'}
      - {that: softmax or most and total, else: 'without `softmax`, `most` and `total` are required'}
    dry_run: false
    reference: gradients(grad, x, weight, is_elsewhere, local_target, probabilities(x @ weight.T, most, total) if softmax is None else softmax)
