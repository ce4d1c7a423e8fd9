format: 2
doc: Resizing to the nearest value, and its gradients. A scale counts only if it is positive.
emulate:
  aclnnUpsampleNearest1d:
    source: ops-cv/image/resize_nearest_neighbor_v2/op_api/aclnn_upsample_nearest_1d.cpp
    params:
      self: T[N, C, *sizes]
      output_size: int[]
      out: out T[N, C, *resized]
    types: {T: [floats, u8]}
    let: {axes: 1}
    require:
      - &size {that: len(output_size) == axes and output_size == resized and min(output_size) > 0, else: '`output_size` must be the {axes} last sizes of the resized tensor, and positive'}
      - {that: len(sizes) == axes and C * prod(sizes) > 0, else: 'the input must have {axes + 2} dimensions, of which only the first may be empty'}
    dry_run: false
    layouts: {self|out: [NCL]}
    reference: aten.upsample_nearest1d(self, output_size)

  aclnnUpsampleNearest1dV2:
    extends: aclnnUpsampleNearest1d
    source: ops-cv/image/upsample_nearest3d/op_host/op_api/aclnn_upsample_nearest_1d_v2.cpp
    params: {output_size: same, scale: float}
    layouts:
    reference: aten.upsample_nearest1d(self, output_size, scale)

  aclnnUpsampleNearest2d:
    extends: aclnnUpsampleNearest1d
    source: ops-cv/image/resize_nearest_neighbor_v2/op_api/aclnn_upsample_nearest_2d.cpp
    let: {axes: 2}
    layouts: {self|out: [NCHW, NHWC]}
    reference: aten.upsample_nearest2d(self, output_size)

  aclnnUpsampleNearest2dV2:
    extends: aclnnUpsampleNearest2d
    source: ops-cv/image/upsample_nearest3d/op_host/op_api/aclnn_upsample_nearest_2d_v2.cpp
    params: {output_size: same, scale_h: float, scale_w: float}
    reference: aten.upsample_nearest2d(self, output_size, scale_h, scale_w)

  aclnnUpsampleNearest3d:
    extends: aclnnUpsampleNearest1d
    source: ops-cv/image/upsample_nearest3d/op_host/op_api/aclnn_upsample_nearest_3d.cpp
    params: {output_size: same, scale_d: double, scale_h: double, scale_w: double}
    types: {self: {all: [floats], 950: [u8]}}
    let: {axes: 3}
    layouts: {self|out: [any, NDHWC]}
    reference: aten.upsample_nearest3d(self, output_size, scale_d, scale_h, scale_w)

  aclnnUpsampleNearestExact1d:
    extends: aclnnUpsampleNearest1dV2
    source: ops-cv/image/upsample_nearest/op_host/op_api/aclnn_upsample_nearest_exact1d.cpp
    params: {scale: double}
    types: {self: &exact {all: [f32, f16, bf16], A2 since 9.2: [u8], A3 since 9.2: [u8]}}
    reference: aten._upsample_nearest_exact1d(self, output_size, scale)

  aclnnUpsampleNearestExact2d:
    extends: aclnnUpsampleNearest2d
    source: ops-cv/image/upsample_nearest/op_host/op_api/aclnn_upsample_nearest_exact2d.cpp
    params: {output_size: same, scale_h: double, scale_w: double}
    types: {self: *exact}
    layouts: {self|out: [ND, NCHW, NHWC]}
    reference: aten._upsample_nearest_exact2d(self, output_size, scale_h, scale_w)

  aclnnUpsampleNearestExact3d:
    extends: aclnnUpsampleNearest3d
    source: ops-cv/image/upsample_nearest_exact3d/op_host/op_api/aclnn_upsample_nearest_exact3d.cpp
    types: {self: [f32, f16, bf16]}
    reference: aten._upsample_nearest_exact3d(self, output_size, scale_d, scale_h, scale_w)

  aclnnUpsampleNearestExact1dBackward:
    source: ops-cv/image/upsample_nearest_exact2d_grad/op_host/op_api/aclnn_upsample_nearest_exact1d_backward.cpp
    params:
      grad: T[N, C, *resized]
      output_size: int[]
      input_size: int[]
      scale: double
      out: out T[N, C, *sizes]
    types: {T: [floats], grad: [f32, f16, bf16]}
    let: {axes: 1}
    require:
      - *size
      - {that: len(sizes) == axes and prod(sizes) > 0, else: '`out` must have {axes + 2} dimensions, of which only the first two may be empty'}
      # For a tensor with its channels last, it is in that order.
      - {that: 'input_size == shape(out) or axes > 1 and input_size == [N, *sizes, C]', else: '`input_size` must be the shape of {out}, got {input_size}'}
    dry_run: false
    reference: aten._upsample_nearest_exact1d_backward(grad, output_size, out.shape, scale)

  aclnnUpsampleNearestExact2dBackward:
    extends: aclnnUpsampleNearestExact1dBackward
    source: ops-cv/image/upsample_nearest_exact2d_grad/op_host/op_api/aclnn_upsample_nearest_exact2d_backward.cpp
    params: {input_size: same, scale: null, scale_h: double, scale_w: double}
    let: {axes: 2}
    layouts: {grad|out: [any, NHWC]}
    reference: aten._upsample_nearest_exact2d_backward(grad, output_size, out.shape, scale_h, scale_w)

  aclnnUpsampleNearestExact3dBackward:
    extends: aclnnUpsampleNearestExact1dBackward
    source: ops-cv/image/upsample_nearest_exact3d_grad/op_host/op_api/aclnn_upsample_nearest_exact3d_backward.cpp
    params: {input_size: same, scale: null, scale_d: double, scale_h: double, scale_w: double}
    let: {axes: 3}
    layouts: {grad|out: [any, NDHWC]}
    reference: aten._upsample_nearest_exact3d_backward(grad, output_size, out.shape, scale_d, scale_h, scale_w)

  aclnnUpsampleNearest1dBackward:
    extends: aclnnUpsampleNearestExact1dBackward
    source: ops-cv/image/upsample_nearest2d_grad/op_host/op_api/aclnn_upsample_nearest_1d_backward.cpp
    types: {grad: [floats]}
    reference: aten.upsample_nearest1d_backward(grad, output_size, out.shape, scale)

  aclnnUpsampleNearest2dBackward:
    extends: aclnnUpsampleNearestExact2dBackward
    source: ops-cv/image/upsample_nearest2d_grad/op_host/op_api/aclnn_upsample_nearest_2d_backward.cpp
    reference: aten.upsample_nearest2d_backward(grad, output_size, out.shape, scale_h, scale_w)

  aclnnUpsampleNearest3dBackward:
    extends: aclnnUpsampleNearestExact3dBackward
    source: ops-cv/image/upsample_nearest3d_grad/op_host/op_api/aclnn_upsample_nearest_3d_backward.cpp
    reference: aten.upsample_nearest3d_backward(grad, output_size, out.shape, scale_d, scale_h, scale_w)
