format: 2
doc: The mean of points sampled in each bin of each box, and its gradient. A box is the index of its image, and two corners.
emulate:
  aclnnRoiAlignV2:
    source: ops-cv/objdetect/roi_align/op_host/op_api/aclnn_roi_align_v2.cpp
    params:
      self: T[N, C, H, W]
      boxes: T[K, 5]
      rows: int64
      columns: int64
      scale: float
      samples: int64
      aligned: bool
      out: out T[K, C, rows, columns]
    types: {T: [f32, f16]}
    layouts: {self|out: [NCHW], boxes: [ND]}
    require:
      - &samples {that: samples >= 0 and scale > 0, else: '`scale` must be positive, and `samples` not negative'}
      - &images {that: N * H * W > 0, else: 'the images must not be empty, got {self}'}
    dry_run: false
    reference: pool(self, boxes, rows, columns, scale, samples, 2 * aligned)

  aclnnRoiAlignV2Backward:
    source: ops-cv/objdetect/roi_align_grad/op_api/aclnn_roi_align_v2_backward.cpp
    params:
      grad: f32[K, C, rows, columns]
      boxes: f32[K, 5]
      input_shape: int[]
      rows: int64
      columns: int64
      scale: float
      samples: int64
      aligned: bool
      out: out f32[N, C, H, W]
    layouts: {grad|out: [NCHW], boxes: [ND]}
    require:
      - *samples
      - &shape {that: input_shape == shape(out), else: '`input_shape` must be that of {out}, got {input_shape}'}
    dry_run: false
    reference: gradient(grad, boxes, input_shape, scale, samples, 2 * aligned)

  # These two have no public header. Their prototypes are those of op-plugin's calls, and `since` and the dtypes are unverified.
  aclnnROIAlign:
    source: op-plugin/op_plugin/ops/opapi/RoiAlignBackwardKernelNpuOpApi.cpp
    since: '9.2'
    params:
      self: T[N, C, H, W]
      boxes: T[K, 5]
      scale: float
      rows: int64
      columns: int64
      samples: int64
      end_mode: int64
      out: out T[K, C, rows, columns]
    types: {T: [f32, f16]}
    require:
      - *images
      - &mode {that: 'end_mode in [0, 1, 2, 3]', else: '`end_mode` must be from 0 to 3, got {end_mode}'}
    dry_run: false
    reference: pool(self, boxes, rows, columns, scale, samples, end_mode)

  aclnnROIAlignBackward:
    source: op-plugin/op_plugin/ops/opapi/RoiAlignKernelNpuOpApi.cpp
    since: '9.2'
    params:
      grad: T[K, C, rows, columns]
      boxes: T[K, 5]
      input_shape: int[]
      columns: int64
      rows: int64
      scale: float
      samples: int64
      end_mode: int64
      out: out T[N, C, H, W]
    types: {T: [f32, f16]}
    require: [*shape, *mode]
    dry_run: false
    reference: gradient(grad, boxes, input_shape, scale, samples, end_mode)
