format: 2
doc: Linear and cubic resizing, with or without antialiasing, and the gradients. A scale counts only if it is positive.
emulate:
  aclnnUpsampleLinear1d:
    source: ops-cv/image/upsample_linear1d/op_host/op_api/aclnn_upsample_linear_1d.cpp
    params:
      self: T[N, C, *sizes]
      output_size: int[]
      align_corners: bool
      scale: double
      out: out T[N, C, *resized]
    types: {T: [floats, u8], self: [f32, f16, bf16]}
    let: {axes: 1}
    require:
      - &size {that: len(output_size) == axes and output_size == resized and min(output_size) > 0, else: '`output_size` must be the {axes} last sizes of the resized tensor, and positive'}
      - {that: len(sizes) == axes and C * prod(sizes) > 0, else: 'the input must have {axes + 2} dimensions, of which only the first may be empty'}
    dry_run: false
    reference: aten.upsample_linear1d(self, output_size, align_corners, scale)

  aclnnUpsampleBicubic2d:
    extends: aclnnUpsampleLinear1d
    source: ops-cv/image/upsample_bicubic2d/op_host/op_api/aclnn_upsample_bicubic_2d.cpp
    params: {align_corners: same, scale: null, scale_h: double, scale_w: double}
    let: {axes: 2}
    layouts: {self|out: [ND, NCHW, NHWC]}
    reference: aten.upsample_bicubic2d(self, output_size, align_corners, scale_h, scale_w)

  aclnnUpsampleBilinear2d:
    extends: aclnnUpsampleBicubic2d
    source: ops-cv/image/upsample_bilinear2d/op_host/op_api/aclnn_upsample_bilinear_2d.cpp
    # CANN takes f64 only as NHWC, but no rule can read a format.
    types: {self: [floats]}
    layouts: {self|out: [NCHW, NHWC]}
    reference: aten.upsample_bilinear2d(self, output_size, align_corners, scale_h, scale_w)

  aclnnUpsampleTrilinear3d:
    extends: aclnnUpsampleLinear1d
    source: ops-cv/image/resize_upsample_trilinear/op_host/op_api/aclnn_upsample_trilinear_3d.cpp
    params: {align_corners: same, scale: null, scale_d: double, scale_h: double, scale_w: double}
    types: {self: {all: [f32, f16, bf16], A2|A3: [f64]}}
    let: {axes: 3}
    layouts: {self|out: [any, NDHWC]}
    reference: aten.upsample_trilinear3d(self, output_size, align_corners, scale_d, scale_h, scale_w)

  aclnnUpsampleBicubic2dAA:
    extends: aclnnUpsampleBicubic2d
    source: ops-cv/image/upsample_bicubic2d_aa/op_host/op_api/aclnn_upsample_bicubic2d_aa.cpp
    layouts:
    require:
      - that: >-
          (if scale_h > 0 then scale_h >= 0.02 else sizes[0] <= 50 * resized[0])
          and (if scale_w > 0 then scale_w >= 0.02 else sizes[1] <= 50 * resized[1])
        on: [A2, A3]
        else: an axis may shrink at most 50 times
    reference: aten._upsample_bicubic2d_aa(self, output_size, align_corners, scale_h, scale_w)

  aclnnUpsampleBilinear2dAA:
    extends: aclnnUpsampleBicubic2d
    source: ops-cv/image/upsample_bilinear2d_aa/op_host/op_api/aclnn_upsample_bilinear2d_aa.cpp
    layouts:
    require:
      - that: >-
          (if scale_h > 0 then scale_h >= 0.02 else sizes[0] / resized[0] <= 50)
          and (if scale_w > 0 then scale_w >= 0.02 else sizes[1] / resized[1] <= 50)
        on: [A2, A3]
        else: an axis may shrink at most 50 times
      - &signs {that: scale_h >= 0 and scale_w >= 0, else: the scales must not be negative}
    reference: aten._upsample_bilinear2d_aa(self, output_size, align_corners, scale_h, scale_w)

  aclnnUpsampleLinear1dBackward:
    source: ops-cv/image/upsample_bilinear2d_grad/op_host/op_api/aclnn_upsample_linear_1d_backward.cpp
    params:
      grad: T[N, C, *resized]
      output_size: int[]
      input_size: int[]
      align_corners: bool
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
    reference: aten.upsample_linear1d_backward(grad, output_size, out.shape, align_corners, scale)

  aclnnUpsampleBicubic2dBackward:
    extends: aclnnUpsampleLinear1dBackward
    source: ops-cv/image/upsample_bicubic2d_grad/op_host/op_api/aclnn_upsample_bicubic_2d_backward.cpp
    params: {align_corners: same, scale: null, scale_h: double, scale_w: double}
    let: {axes: 2}
    layouts: {grad|out: [any, NHWC]}
    reference: aten.upsample_bicubic2d_backward(grad, output_size, out.shape, align_corners, scale_h, scale_w)

  aclnnUpsampleBilinear2dBackwardV2:
    extends: aclnnUpsampleBicubic2dBackward
    source: ops-cv/image/upsample_bilinear2d_grad/op_host/op_api/aclnn_upsample_bilinear_2d_backward_v2.cpp
    layouts: {grad|out: [NCHW, NHWC]}
    reference: aten.upsample_bilinear2d_backward(grad, output_size, out.shape, align_corners, scale_h, scale_w)

  aclnnUpsampleBilinear2dBackward:
    extends: aclnnUpsampleBilinear2dBackwardV2
    source: ops-cv/image/resize_bilinear_v2_grad/op_api/aclnn_upsample_bilinear_2d_backward.cpp
    layouts: {grad|out: [any, NHWC]}
    require:
      - {that: T != bf16 or sizes == resized, on: [A2, A3], else: bf16 needs the second version of this function}

  aclnnUpsampleTrilinear3dBackward:
    extends: aclnnUpsampleLinear1dBackward
    source: ops-cv/image/upsample_trilinear3d_backward/op_host/op_api/aclnn_upsample_trilinear_3d_backward.cpp
    params: {align_corners: same, scale: null, scale_d: double, scale_h: double, scale_w: double}
    let: {axes: 3}
    layouts: {grad|out: [ND, NCDHW, NDHWC]}
    reference: aten.upsample_trilinear3d_backward(grad, output_size, out.shape, align_corners, scale_d, scale_h, scale_w)

  aclnnUpsampleBicubic2dAAGrad:
    extends: aclnnUpsampleBicubic2dBackward
    source: ops-cv/image/upsample_bicubic2d_aa_grad/op_host/op_api/aclnn_upsample_bicubic2d_aa_grad.cpp
    layouts:
    require: [*signs]
    reference: aten._upsample_bicubic2d_aa_backward(grad, output_size, out.shape, align_corners, scale_h, scale_w)

  aclnnUpsampleBilinear2dAABackward:
    extends: aclnnUpsampleBicubic2dAAGrad
    source: ops-cv/image/upsample_bilinear2d_aa_backward/op_host/op_api/aclnn_upsample_bilinear2d_aa_backward.cpp
    reference: aten._upsample_bilinear2d_aa_backward(grad, output_size, out.shape, align_corners, scale_h, scale_w)
