format: 2
doc: The mean of each window over two or three axes, and its gradient. A `divisor` of 0 stands for none.
emulate:
  aclnnAvgPool2d:
    source: ops-nn/pooling/avg_pool3_d/op_api/aclnn_avgpool2d.cpp
    params:
      self: tensor
      kernel: int[]
      stride: int[]
      padding: int[]
      ceil_mode: bool
      counts_padding: bool
      divisor: int64
      cube_math_type: int8
      out: out tensor
    types: {self: &floats [f32, f16, bf16]}
    layouts: {self|out: [NCL, NCHW]}
    require:
      - {that: dtype(out) == dtype(self), else: '`out` must have dtype {dtype(self)}, got {dtype(out)}'}
    reference: aten.avg_pool2d(self, kernel, stride, padding, ceil_mode, counts_padding, divisor or None)

  aclnnAvgPool3d:
    extends: aclnnAvgPool2d
    source: ops-nn/pooling/avg_pool3_d/op_api/aclnn_avgpool3d.cpp
    params:
      cube_math_type:
    formats: same
    layouts:
    reference: aten.avg_pool3d(self, kernel, stride, padding, ceil_mode, counts_padding, divisor or None)

  aclnnAvgPool2dBackward:
    source: ops-nn/pooling/avg_pool3_d_grad/op_api/aclnn_avgpool2d_backward.cpp
    params:
      grad: tensor
      self: tensor
      kernel: int[]
      stride: int[]
      padding: int[]
      ceil_mode: bool
      counts_padding: bool
      divisor: int64
      cube_math_type: int8
      out: out tensor
    types: {grad|self|out: *floats}
    layouts: {grad|self|out: [NCL, NCHW]}
    require:
      - {that: len(padding) == len(kernel), on: [A2, A3], else: '`padding` must have as many entries as `kernel`'}
      - {that: dtype(out) == dtype(grad), else: '`out` must have dtype {dtype(grad)}, got {dtype(out)}'}
    reference: aten.avg_pool2d_backward(grad, self, kernel, stride, padding, ceil_mode, counts_padding, divisor or None)

  aclnnAvgPool3dBackward:
    extends: aclnnAvgPool2dBackward
    source: ops-nn/pooling/avg_pool3_d_grad/op_api/aclnn_avgpool3d_backward.cpp
    params:
      cube_math_type:
    formats: plain
    layouts:
    reference: aten.avg_pool3d_backward(grad, self, kernel, stride, padding, ceil_mode, counts_padding, divisor or None)
