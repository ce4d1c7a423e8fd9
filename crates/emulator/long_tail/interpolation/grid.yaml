format: 2
doc: Sampling at the points of a grid, its gradients, and the grid of an affine map.
emulate:
  aclnnGridSampler2D:
    source: ops-cv/image/grid_sample/op_api/aclnn_grid_sampler2d.cpp
    params:
      input: T[N, C, H, W]
      grid: T[N, rows, columns, 2]
      mode: int64
      padding: int64
      align_corners: bool
      out: out T[N, C, rows, columns]
    types: {T: [floats], input: {all: [f32, f16, f64], since 9.1: [bf16], 950: [bf16]}}
    require: &planar
      - {that: 'mode in [0, 1, 2]', else: '`mode` must be 0, 1 or 2, got {mode}'}
      - &padding {that: 'padding in [0, 1, 2]', else: '`padding` must be 0, 1 or 2, got {padding}'}
      - &image {that: H > 0 and W > 0, else: 'the images must not be empty, got {input}'}
    dry_run: false
    reference: aten.grid_sampler_2d(input, grid, mode, padding, align_corners)

  aclnnGridSampler3D:
    source: ops-cv/image/grid_sample/op_api/aclnn_grid_sampler3d.cpp
    params:
      input: T[N, C, D, H, W]
      grid: T[N, layers, rows, columns, 3]
      mode: int64
      padding: int64
      align_corners: bool
      out: out T[N, C, layers, rows, columns]
    types: {T: [floats]}
    layouts: {input|out: [ND, NCDHW, NDHWC]}
    idle: D == 0
    require: &solid
      - {that: 'mode in [0, 1]', else: '`mode` must be 0 or 1, got {mode}'}
      - *padding
      - *image
    dry_run: false
    reference: aten.grid_sampler_3d(input, grid, mode, padding, align_corners)

  aclnnGridSampler2DBackward:
    source: ops-cv/image/grid_sampler2_d_grad/op_host/op_api/aclnn_grid_sampler2d_backward.cpp
    params:
      grad: T[N, C, rows, columns]
      input: T[N, C, H, W]
      grid: T[N, rows, columns, 2]
      mode: int64
      padding: int64
      align_corners: bool
      mask: bool[2]
      grad_input: out T[N, C, H, W]
      grad_grid: out T[N, rows, columns, 2]
    types: {T: [floats]}
    require: *planar
    dry_run: false
    reference: wanted(mask, aten.grid_sampler_2d_backward(grad, input, grid, mode, padding, align_corners, mask))

  aclnnGridSampler3DBackward:
    source: ops-cv/image/grid_sampler3_d_grad/op_host/op_api/aclnn_grid_sampler3d_backward.cpp
    params:
      grad: T[N, C, layers, rows, columns]
      input: T[N, C, D, H, W]
      grid: T[N, layers, rows, columns, 3]
      mode: int64
      padding: int64
      align_corners: bool
      mask: bool[2]
      grad_input: out T[N, C, D, H, W]
      grad_grid: out T[N, layers, rows, columns, 3]
    types: {T: [floats]}
    layouts: {grad|input|grad_input: [any, NDHWC]}
    idle: D == 0
    require: *solid
    dry_run: false
    reference: wanted(mask, aten.grid_sampler_3d_backward(grad, input, grid, mode, padding, align_corners, mask))

  aclnnAffineGrid:
    source: ops-math/math/affine_grid/op_api/aclnn_affine_grid.cpp
    params: {theta: 'T[N, axes, axes + 1]', size: 'int[]', align_corners: bool, out: 'out T[N, *points, axes]'}
    types: {T: [f32, f16, bf16]}
    require:
      - {that: N > 0, else: '`theta` must not be empty'}
      - that: axes in [2, 3] and len(size) == axes + 2 and size[0] == N and size[2:] == points
        else: '`size` must have the batch of {theta}, channels, and the 2 or 3 sizes of {out}, got {size}'
    dry_run: false
    reference: aten.affine_grid_generator(theta, size, align_corners)
