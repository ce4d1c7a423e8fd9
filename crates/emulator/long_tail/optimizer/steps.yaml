format: 2
doc: Steps of optimisers, and of the loss scale in mixed precision.
emulate:
  aclnnAmpUpdateScale:
    source: ops-math/math/amp_update_scale
    since: '9.1'
    params:
      scale: tensor
      tracker: tensor
      found_inf: tensor
      growth: double
      backoff: double
      interval: int64
      new_scale: out tensor
      new_tracker: out tensor
    types: {scale: [f32, f16, bf16], tracker|new_tracker: [i32]}
    require:
      - {that: dtype(found_inf) == dtype(scale) and dtype(new_scale) == dtype(scale), else: '`found_inf` and `new_scale` must have dtype {dtype(scale)}'}
      - that: '[numel(scale), numel(tracker), numel(found_inf), numel(new_scale), numel(new_tracker)] == ones(5)'
        else: each tensor must have one element
    dry_run: false
    reference: update_scale(scale, tracker, found_inf, growth, backoff, interval, new_scale, new_tracker)

  aclnnApplyAdam:
    source: ops-nn/optim/apply_adam
    since: '9.1'
    params:
      self: mut T[*sizes]
      m: mut T[*sizes]
      v: mut T[*sizes]
      beta1_power: tensor
      beta2_power: tensor
      lr: tensor
      beta1: tensor
      beta2: tensor
      eps: tensor
      grad: T[*sizes]
      locking: bool
      nesterov: bool
    types: {T: [f32, f16, bf16]}
    require:
      - &numbers
        that: '[numel(beta1_power), numel(beta2_power), numel(lr), numel(beta1), numel(beta2), numel(eps)] == ones(6)'
        else: the betas, their powers, `lr` and `eps` must have one element each
    dry_run: false
    reference: adam(self, m, v, grad, nesterov, *map(float, [beta1_power, beta2_power, lr, beta1, beta2, eps]))

  aclnnApplyAdamW:
    source: ops-nn/optim/apply_adam_w/op_api/aclnn_apply_adam_w.cpp
    since: '8.5'
    params:
      self: mut T[*sizes]
      m: mut T[*sizes]
      v: mut T[*sizes]
      beta1_power: T[*beta1_power_sizes]
      beta2_power: T[*beta2_power_sizes]
      lr: T[*lr_sizes]
      decay: T[*decay_sizes]
      beta1: T[*beta1_sizes]
      beta2: T[*beta2_sizes]
      eps: T[*eps_sizes]
      grad: T[*sizes]
      max_v: T[*sizes]?
      amsgrad: bool
      maximize: bool
    types: {T: [f32, f16, bf16]}
    require:
      - *numbers
      - {that: numel(decay) == 1, else: '`decay` must have one element'}
      - {that: max_v or not amsgrad, status: 161001, else: '`amsgrad` needs `max_v`'}
    dry_run: false
    reference: >-
      adamw(self, m, v, -grad if maximize else grad, max_v if amsgrad else None,
      *map(float, [beta1_power, beta2_power, lr, decay, beta1, beta2, eps]))

  aclnnFusedSgd:
    source: ops-nn/optim/fused_sgd/op_api/aclnn_fused_sgd.cpp
    since: '9.1'
    params:
      weights: mut T[*sizes[i]] for i in count
      grads: mut T[*sizes[i]] for i in count
      buffers: mut T[*sizes[i]] for i in count?
      grad_scale: tensor?
      decay: float
      momentum: float
      lr: float
      dampening: float
      nesterov: bool
      maximize: bool
      is_first: bool
    types: {T: [f32, f16, bf16]}
    require:
      - {that: decay >= 0 and momentum >= 0 and lr >= 0, else: '`decay`, `momentum` and `lr` must not be negative'}
      - {that: 'not nesterov or momentum > 0 and dampening < 1e-6 and dampening > -1e-6', else: '`nesterov` needs a `momentum`, and no `dampening`'}
      - {that: 'if buffers then momentum >= 1e-6 else momentum < 1e-6', else: '`buffers` must be given if and only if there is a `momentum`'}
      - {that: not grad_scale or numel(grad_scale) <= 1, else: '`grad_scale` must have one element'}
    dry_run: false
    reference: >-
      aten._fused_sgd_(weights, grads, buffers or [], weight_decay=decay, momentum=momentum if buffers else 0, lr=lr,
      dampening=dampening, nesterov=nesterov, maximize=maximize, is_first_step=is_first and bool(buffers),
      grad_scale=grad_scale if grad_scale is not None and grad_scale.numel() else None)

  aclnnFusedAdam:
    source: ops-nn/optim/fused_adam
    # Unverified: only its manual and torch_npu's call were read. torch_npu calls it on a 950, with the steps before this one.
    since: '9.2'
    chips: [950]
    params:
      weights: &state mut T[*sizes[i]] for i in count
      grads: *state
      ms: *state
      vs: *state
      max_vs: mut T[*sizes[i]] for i in count?
      steps: S[*step_sizes[i]] for i in count
      grad_scale: tensor?
      found_inf: tensor?
      lr: double
      beta1: double
      beta2: double
      decay: double
      eps: double
      amsgrad: bool
      maximize: bool
    types: {T: [f32, f16, bf16], S: [f32, i64]}
    require:
      - {that: 'all(prod(step_sizes[i]) == 1 for i in count)', else: each of `steps` must have one element}
      - {that: max_vs or not amsgrad, else: '`amsgrad` needs `max_vs`'}
    dry_run: false
    reference: >-
      aten._fused_adam_(weights, grads, ms, vs, max_vs if amsgrad else [], [step.float() + 1 for step in steps], lr=lr, beta1=beta1,
      beta2=beta2, weight_decay=decay, eps=eps, amsgrad=amsgrad, maximize=maximize, grad_scale=grad_scale, found_inf=found_inf)
