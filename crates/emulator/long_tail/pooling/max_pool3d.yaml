format: 2
doc: The greatest value of each window over three axes, where it was, and the gradient.
emulate:
  aclnnMaxPool3dWithArgmax:
    source: ops-nn/pooling/max_pool3d_with_argmax_v2/op_api/aclnn_max_pool3d_with_argmax.cpp
    params:
      self: tensor
      kernel: int[]
      stride: int[]
      padding: int[]
      dilation: int[]
      ceil_mode: bool
      out: out tensor
      indices: out tensor
    types: &types {self: [f32, f16, bf16], indices: {all: [i32], 950: [i64]}}
    formats: same
    layouts: {self|out|indices: {950: [ND, NCHW, NCDHW, NDHWC]}}
    require:
      - {that: dtype(out) == dtype(self), else: '`out` must have dtype {dtype(self)}, got {dtype(out)}'}
      - {that: 'all(dilation[i] == 1 for i in len(dilation))', on: [A2, A3], else: '`dilation` must be 1, got {dilation}'}
    reference: aten.max_pool3d_with_indices(self, kernel, stride, padding, dilation, ceil_mode)

  aclnnMaxPool3dWithArgmaxBackward:
    source: ops-nn/pooling/max_pool3d_grad_with_argmax/op_api/aclnn_max_pool3d_with_argmax_backward.cpp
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
    types: *types
    formats: plain
    layouts: {grad|self|indices|out: {950: [any, NDHWC]}}
    require:
      - {that: dtype(grad) == dtype(self) and dtype(out) == dtype(self), else: 'the gradients must have dtype {dtype(self)}'}
    reference: gradient(grad, self, indices, kernel, stride, padding, dilation, ceil_mode)
