format: 2
doc: The loss of connectionist temporal classification, and its gradient.
emulate:
  aclnnCtcLoss:
    source: ops-nn/loss/ctc_loss_v2/op_api/aclnn_ctc_loss.cpp
    params:
      log_probs: T[steps, *batch{0..1}, C]
      targets: tensor
      input_lengths: int[]
      target_lengths: int[]
      blank: int64
      zero_infinity: bool
      loss: out T[*batch]
      log_alpha: out T[N, steps, states]
    types: &types {T: [floats], targets: [i64, i32, bool, f32, f16]}
    let: {used_states: 2 * max(target_lengths) + 1}
    require:
      - {that: N == prod(batch), else: '`log_alpha` must be for {prod(batch)} sequences, got {log_alpha}'}
      - {that: states == (used_states + 7) / 8 * 8, on: [A2, A3], else: 'a row of `log_alpha` must have {used_states} values, rounded up to a multiple of 8, got {states}'}
      - {that: states == used_states, on: [950], else: 'a row of `log_alpha` must have {used_states} values, got {states}'}
      - &steps {that: steps > 0, else: '`log_probs` must have one step or more'}
      - &blank {that: blank >= 0 and blank < C, else: '`blank` must be one of the {C} classes, got {blank}'}
      - &lengths {that: len(input_lengths) == N and len(target_lengths) == N, else: 'each list of lengths must have {N} entries'}
      - &inputs {that: max(input_lengths) <= steps, else: 'an input can have at most {steps} steps, got {input_lengths}'}
      - &targets
        that: 'shape(targets) == [sum(target_lengths)] or rank(targets) == 2 and shape(targets)[0] == N and shape(targets)[1] >= max(target_lengths)'
        else: '`targets` must hold sequences of {target_lengths}, end to end or as rows, got {targets}'
    dry_run: false
    reference: forward(log_probs, targets, input_lengths, target_lengths, blank, log_alpha.shape[-1])

  aclnnCtcLossBackward:
    source: ops-nn/loss/ctc_loss_v2_grad/op_api/aclnn_ctc_loss_backward.cpp
    params:
      grad: T[N]
      log_probs: T[steps, N, C]
      targets: tensor
      input_lengths: int[]
      target_lengths: int[]
      loss: T[N]
      log_alpha: T[N, steps, states]
      blank: int64
      zero_infinity: bool
      out: out T[steps, N, C]
    types: *types
    require: [*steps, *blank, *lengths, *inputs, *targets]
    dry_run: false
    reference: backward(grad, log_probs, targets, input_lengths, target_lengths, blank, zero_infinity)
