format: 2
doc: Activations that are made of a sigmoid, and their gradients.
emulate:
  aclnnLogSigmoid:
    source: ops-nn/activation/log_sigmoid/op_api/aclnn_logsigmoid.cpp
    params: {self: 'T[*sizes]', out: 'out T[*sizes]'}
    types: {T: [f32, f16, bf16]}
    reference: F.logsigmoid(self)
  # Neither this nor the backward touches the buffer.
  aclnnLogSigmoidForward: {extends: aclnnLogSigmoid, params: {out: same, buffer: 'tensor?'}}

  aclnnLogSigmoidBackward:
    source: ops-nn/activation/logsigmoid_grad/op_api/aclnn_logsigmoid_backward.cpp
    params: {grad: 'T[*sizes]', self: 'T[*sizes]', buffer: 'tensor?', out: 'out T[*sizes]'}
    types: {T: [f32, f16, bf16]}
    reference: grad * torch.sigmoid(-self)

  aclnnFastGelu:
    source: ops-nn/activation/fast_gelu/op_api/aclnn_fast_gelu.cpp
    since: '8.5'
    params: {self: 'T[*sizes]', out: 'out T[*sizes]'}
    types: {T: [f32, f16, bf16]}
    formats: same
    reference: swish(self, FAST_GELU)

  aclnnFastGeluBackward:
    source: ops-nn/activation/fast_gelu_grad/op_api/aclnn_fast_gelu_backward.cpp
    since: '8.5'
    params: {grad: 'T[*sizes]', self: 'T[*sizes]', out: 'out T[*sizes]'}
    types: {T: [f32, f16, bf16]}
    formats: same
    reference: 'vjp(lambda x: swish(x, FAST_GELU), grad, self)'

  aclnnSwish:
    source: ops-nn/activation/swish/op_api/aclnn_swish.cpp
    params: {self: 'T[*sizes]', beta: 'scalar?', out: 'out T[*sizes]'}
    types: {T: [f32, f16, bf16]}
    reference: swish(self, beta)

  aclnnSwishBackward:
    source: ops-nn/activation/swish_grad/op_api/aclnn_swish_backward.cpp
    params: {grad: 'T[*sizes]', self: 'T[*sizes]', beta: 'scalar?', out: 'out T[*sizes]'}
    types: {T: [f32, f16, bf16]}
    reference: 'vjp(lambda x: swish(x, beta), grad, self)'
