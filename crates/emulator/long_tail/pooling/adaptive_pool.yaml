format: 2
doc: Pooling to a given size, and its gradients.
emulate:
  aclnnAdaptiveAvgPool2d:
    source: ops-nn/pooling/adaptive_avg_pool2d/op_api/aclnn_adaptive_avg_pool2d.cpp
    params: {self: tensor, output_size: 'int[]', out: out tensor}
    types: {self: &floats [f32, f16, bf16]}
    formats: same
    layouts: {self: [NCL, NCHW]}
    require:
      - &dtype {that: dtype(out) == dtype(self), else: '`out` must have dtype {dtype(self)}, got {dtype(out)}'}
      - &positive {that: 'all(output_size[i] > 0 for i in len(output_size))', on: [A2, A3], else: '`output_size` must be positive'}
    reference: aten._adaptive_avg_pool2d(self, output_size)

  aclnnAdaptiveAvgPool3d:
    extends: aclnnAdaptiveAvgPool2d
    source: ops-nn/pooling/adaptive_avg_pool3d/op_api/aclnn_adaptive_avg_pool3d.cpp
    refuses_empty: [A2, A3]
    layouts: {self: {950: [ND, NCHW, NCDHW]}}
    reference: aten._adaptive_avg_pool3d(self, output_size)

  aclnnAdaptiveAvgPool2dBackward:
    source: ops-nn/pooling/adaptive_avg_pool2d_grad/op_api/aclnn_adaptive_avg_pool2d_backward.cpp
    params: {grad: tensor, self: tensor, out: out tensor}
    types: {self: *floats}
    formats: same
    idle: numel(self) == 0 or numel(grad) == 0
    require:
      - &grad {that: dtype(grad) == dtype(self), else: '`grad` must have dtype {dtype(self)}, got {dtype(grad)}'}
      - {that: 'rank(self) in [3, 4]', else: '`self` must have 3 or 4 dimensions, got {self}'}
      - {that: 'rank(grad) == rank(self) and shape(grad)[:-2] == shape(self)[:-2]', else: '`grad` must have the planes of {self}, got {grad}'}
    reference: aten._adaptive_avg_pool2d_backward(grad, self)

  aclnnAdaptiveAvgPool3dBackward:
    source: ops-nn/pooling/adaptive_avg_pool3d_grad/op_api/aclnn_adaptive_avg_pool3d_backward.cpp
    refuses_empty: [A2, A3]
    params: {grad: tensor, self: tensor, out: out tensor}
    types: {self: [floats]}
    formats: same
    require:
      - *dtype
      - *grad
      - {that: 'rank(self) in [4, 5]', else: '`self` must have 4 or 5 dimensions, got {self}'}
      - {that: 'rank(grad) == rank(self) and shape(grad)[:-3] == shape(self)[:-3]', else: '`grad` must have the channels of {self}, got {grad}'}
      - {that: 'dtype(self) != f64 or prod(shape(grad)[-3:]) == 1', else: 'f64 needs an output size of [1, 1, 1]'}
    reference: aten._adaptive_avg_pool3d_backward(grad, self)

  aclnnAdaptiveMaxPool2d:
    source: ops-nn/pooling/adaptive_max_pool2d/op_api/aclnn_adaptive_max_pool2d.cpp
    params: {self: tensor, output_size: 'int[]', out: out tensor, indices: out tensor}
    types: {self: [floats], indices: [i64]}
    layouts: {self|out|indices: [any, NHWC]}
    require: [*dtype, *positive]
    reference: aten.adaptive_max_pool2d(self, output_size)

  aclnnAdaptiveMaxPool3d:
    source: ops-nn/pooling/adaptive_max_pool3d/op_api/aclnn_adaptive_max_pool3d.cpp
    params: {self: tensor, output_size: 'int[]', out: out tensor, indices: out tensor}
    types: {self: *floats, indices: {all: [i32], 950: [i64]}}
    layouts: {self|out: {all: [NCHW, NCDHW], 950: [ND]}}
    require:
      - *dtype
      - *positive
      - {that: len(output_size) == 3, on: [A2, A3], else: '`output_size` must have 3 entries'}
    reference: aten.adaptive_max_pool3d(self, output_size * 3 if len(output_size) == 1 else output_size or self.shape[-3:])

  aclnnAdaptiveMaxPool2dBackward:
    source: ops-nn/pooling/adaptive_max_pool3d_grad/op_api/aclnn_adaptive_max_pool2d_backward.cpp
    since: '8.5'
    params: {grad: tensor, self: tensor, indices: tensor, out: out tensor}
    types: {self: *floats, indices: [i32, i64]}
    formats: same
    let: {axes: 2}
    require:
      - *dtype
      - *grad
      - {that: 'rank(self) - axes in [1, 2]', else: '`self` must have {axes + 1} or {axes + 2} dimensions, got {self}'}
      - {that: 'rank(grad) == rank(self) and shape(grad)[:-axes] == shape(self)[:-axes]', else: '`grad` must have the channels of {self}, got {grad}'}
      - {that: shape(indices) == shape(grad), else: '`indices` must have shape {shape(grad)}'}
    # PyTorch's own backward would write wherever an index points.
    reference: torch.zeros_like(self).flatten(-2).scatter_add(-1, indices.flatten(-2).long(), grad.flatten(-2)).view_as(self)

  aclnnAdaptiveMaxPool3dBackward:
    extends: aclnnAdaptiveMaxPool2dBackward
    source: ops-nn/pooling/adaptive_max_pool3d_grad/op_api/aclnn_adaptive_max_pool3d_backward.cpp
    since: 8.1.RC1
    types: {indices: {all: [i32], 950 since 9.1: [i64]}}
    let: {axes: 3}
    reference: torch.zeros_like(self).flatten(-3).scatter_add(-1, indices.flatten(-3).long(), grad.flatten(-3)).view_as(self)

  aclnnGlobalAveragePool:
    source: ops-math/math/reduce_mean/op_api/aclnn_global_average_pool.cpp
    params: {self: tensor, out: out tensor}
    types: {self: [floats]}
    formats: same
    layouts: {self: [ND, NCHW, NCDHW]}
    require:
      - *dtype
      - {that: rank(self) >= 4, else: '`self` must have at least 4 dimensions, got {self}'}
    reference: self.mean(list(range(2, self.dim())), keepdim=True)

  aclnnGlobalMaxPool:
    extends: aclnnGlobalAveragePool
    source: ops-math/math/reduce_max/op_api/aclnn_global_max_pool.cpp
    types: {self: [f32, f16, f64]}
    reference: self.amax(list(range(2, self.dim())), keepdim=True)
