format: 2
doc: A convolution over two axes in which each channel is a group.
emulate:
  aclnnConvDepthwise2d:
    source: ops-nn/conv/convolution_forward/op_host/op_api/aclnn_convolution.cpp
    params:
      self: tensor
      weight: tensor
      kernel: int[]
      bias: tensor?
      stride: int[]
      padding: int[]
      dilation: int[]
      out: out tensor
      cube_math_type: int8
    types: {self|weight|bias|out: [f32, f16, bf16]}
    layouts: {self|weight|out: [NCHW]}
    require:
      - {that: rank(self) == 4 and rank(weight) == 4, else: '`self` and `weight` must have 4 dimensions'}
      - {that: 'kernel == shape(weight)[2:]', else: '`kernel` must be that of {weight}, got {kernel}'}
      - {that: len(padding) != 4, lacks: true, else: a padding for each side is not emulated}
    reference: F.conv2d(self, weight, bias, stride, padding, dilation, self.shape[1])
