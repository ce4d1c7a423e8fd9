format: 2
doc: Activations that keep positive values, and their gradients.
emulate:
  aclnnAddRelu:
    source: ops-nn/activation/relu/op_api/aclnn_add_relu.cpp
    params: {self: tensor, other: tensor, alpha: scalar, out: out tensor}
    types: {self|other: [f32, f16, bf16, integers]}
    let: {common: 'promote(dtype(self), dtype(other))'}
    require:
      - {that: 'can_cast(dtype(alpha), common)', else: '`alpha` must be whole for a result of {common}, got {alpha}'}
      - {that: 'can_cast(common, dtype(out))', else: 'a result of {common} cannot become {dtype(out)}'}
    reference: torch.add(self, other, alpha=alpha).relu()
    in_place: aclnnInplaceAddRelu

  aclnnCelu:
    source: ops-nn/activation/celu_v2/op_api/aclnn_celu.cpp
    params: {self: tensor, alpha: scalar, out: out tensor}
    types: {self: [f32, f16, bf16], out: [floats, complex]}
    require:
      - {that: number(alpha) != 0, else: '`alpha` must not be 0'}
    reference: F.celu(self, alpha)
    in_place: aclnnInplaceCelu

  aclnnSelu:
    source: ops-nn/activation/selu/op_api/aclnn_selu.cpp
    params: {self: tensor, out: out tensor}
    types: {self|out: [f32, f16, bf16, i32, i8]}
    require:
      - {that: is_float(dtype(self)), lacks: true, else: SELU of integers is not emulated}
    reference: F.selu(self)
    in_place: aclnnInplaceSelu

  aclnnSeluBackward:
    source: ops-nn/activation/selu_grad/op_api/aclnn_selu_backward.cpp
    params: {grad: 'T[*sizes]', result: 'T[*sizes]', out: 'out T[*sizes]'}
    types: {T: [f32, f16, bf16, i32, i8]}
    require:
      - {that: is_float(T), lacks: true, else: SELU of integers is not emulated}
    reference: aten.elu_backward(grad, 1.6732632423543772, 1.0507009873554805, 1, True, result)

  aclnnPrelu:
    source: ops-nn/activation/p_relu/op_api/aclnn_prelu.cpp
    params: {self: tensor, weight: tensor, out: out tensor}
    types: {self|weight|out: [f32, f16, bf16]}
    reference: F.prelu(self, weight.flatten())

  aclnnPreluBackward:
    source: ops-nn/activation/p_relu_grad_update/op_api/aclnn_prelu_backward.cpp
    params:
      grad: T[*given to sizes]
      self: T[*sizes]
      weight: T[*slopes]
      grad_input: out T[*sizes]
      grad_weight: out T[*flat]
    types: {T: [f32, f16, bf16]}
    reference: >-
      vjp(lambda x, slopes: F.prelu(x, slopes.flatten()), grad.expand_as(self),
      self, weight if weight.numel() == 1 else weight.flatten())
