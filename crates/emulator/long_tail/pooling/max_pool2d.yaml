format: 2
doc: The greatest value of each window over two axes, where it was, and the gradient.
emulate:
  aclnnMaxPool2dWithIndices:
    source: ops-nn/pooling/max_pool3d_with_argmax_v2/op_api/aclnn_max_pool2d_with_indices.cpp
    params:
      self: tensor
      kernel: int[]
      stride: int[]
      padding: int[]
      dilation: int[]
      ceil_mode: bool
      out: out tensor
      indices: out tensor
    types: {self: [f32, f16, bf16], indices: [i32, i64]}
    formats: plain
    layouts: {self|out|indices: [any, NHWC]}
    require:
      - {that: dtype(out) == dtype(self), else: '`out` must have dtype {dtype(self)}, got {dtype(out)}'}
      - &undilated {that: 'all(dilation[i] == 1 for i in len(dilation))', on: [A2, A3], else: '`dilation` must be 1, got {dilation}'}
    reference: aten.max_pool2d_with_indices(self, kernel, stride, padding, dilation, ceil_mode)

  aclnnMaxPool2dWithMask:
    extends: aclnnMaxPool2dWithIndices
    chips: [A2, A3]
    types: {indices: [i8]}
    layouts: {self|out: [any, NHWC]}
    reference: with_mask(self, kernel, stride, padding, dilation, ceil_mode)

  aclnnMaxPool2dWithIndicesBackward:
    source: ops-nn/pooling/max_pool3d_grad_with_argmax/op_api/aclnn_max_pool2d_with_indices_backward.cpp
    params:
      grad: tensor
      self: tensor
      indices: tensor
      kernel: int[]
      stride: int[]
      padding: int[]
      dilation: int[]
      ceil_mode: bool
      out: out tensor
    types:
      self: {all: [f32], 950: [f16, bf16]}
      indices: {all: [i32], A2|A3: [i8], 950: [i64]}
    formats: plain
    layouts: {grad|self|indices|out: [any, NHWC]}
    require:
      - {that: dtype(grad) == dtype(self) and dtype(out) == dtype(self), else: 'the gradients must have dtype {dtype(self)}'}
      - *undilated
    reference: gradient(grad, self, indices, kernel, stride, padding, dilation, ceil_mode)

  aclnnMaxPool2dWithMaskBackward:
    extends: aclnnMaxPool2dWithIndicesBackward
    chips: [A2, A3]
    types: {self: [f32, f16, bf16], indices: [i8]}
    layouts: {grad|self|out: [any, NHWC]}
    reference: gradient_from_mask(grad, self, indices, kernel, stride, padding, dilation, ceil_mode)
