format: 2
doc: A convolution over the first axis of time, batch and channels, and its gradients.
emulate:
  aclnnConvTbc:
    source: ops-nn/conv/convolution_forward/op_host/op_api/aclnn_convolution.cpp
    params:
      self: T[steps, B, I]
      weight: W[width, I, O]
      bias: U[O]
      pad: int64
      out: out tensor
      cube_math_type: int8
    types: {T: &floats [f32, f16, bf16], W: *floats, U: *floats, out: *floats}
    layouts: {self|weight|out: [ND, NCL]}
    require:
      - &pad {that: pad >= 0, else: '`pad` must not be negative'}
      - {that: 'shape(out) == [steps + 2 * pad - width + 1, B, O]', else: '`out` must have shape {[steps + 2 * pad - width + 1, B, O]}'}
    dry_run: false
    reference: torch.conv_tbc(self, weight, bias, pad) if self.numel() and weight.numel() else bias.expand(out.shape)

  aclnnConvTbcBackward:
    source: ops-nn/conv/convolution_backward/op_api/convtbc_backward_checker.cpp
    params:
      grad: G[length, B, O]
      self: T[steps, B, I]
      weight: W[width, I, O]
      bias: U[O]
      pad: int64
      cube_math_type: int8
      grad_input: out tensor
      grad_weight: out tensor
      grad_bias: out tensor
    types: {G: *floats, T: *floats, W: *floats, U: *floats, grad_input|grad_weight|grad_bias: *floats}
    layouts: {grad|self|weight|grad_input|grad_weight: [ND, NCL], bias|grad_bias: [ND]}
    require:
      - *pad
      - {that: length == steps + 2 * pad - width + 1, else: '`grad` must have {steps + 2 * pad - width + 1} steps, got {grad}'}
      - {that: cube_math_type >= 0 and cube_math_type <= 3, else: '`cube_math_type` must be from 0 to 3'}
    reference: aten.conv_tbc_backward(grad, self, weight, bias, pad)
