format: 2
doc: A convolution whose taps are moved and weighted at each position, and its gradients.
emulate:
  aclnnDeformableConv2d:
    source: ops-nn/conv/deformable_conv2d/op_host/op_api/aclnn_deformable_conv2d.cpp
    since: '8.5'
    params:
      x: T[N, C, H, W]
      weight: T[O, group_channels, KH, KW]
      offset: T[N, moves, OH, OW]
      bias: T[O]?
      kernel: int[]
      stride: int[]
      padding: int[]
      dilation: int[]
      groups: int64
      offset_groups: int64
      modulated: bool
      out: out T[N, O, OH, OW]
      taps: out T[N, C, OH * KH, OW * KW]?
    types: &types {T: [f32, f16, bf16]}
    layouts: {x|weight|offset|out|taps: {all: [NCHW], A2|A3: [ND]}, bias: [ND]}
    idle: numel(x) == 0 or numel(weight) == 0 or numel(offset) == 0
    require: &rules
      - {that: modulated, else: '`modulated` must be true'}
      - {that: 'kernel == [KH, KW]', else: '`kernel` must be that of {weight}, got {kernel}'}
      - {that: KH * KW <= 2048 and KH * KW * group_channels <= 65535, else: 'at most 2048 taps, and 65535 weights for an output'}
      - {that: len(stride) == 4 and len(padding) == 4 and len(dilation) == 4, else: '`stride`, `padding` and `dilation` must have 4 entries'}
      - that: stride[:2] == [1, 1] and dilation[:2] == [1, 1] and min(stride) > 0 and min(dilation) > 0
        else: '`stride` and `dilation` must be positive, and start with two ones'
      - {that: groups > 0 and C == groups * group_channels and O % groups == 0, else: '{weight} does not suit {groups} groups of {C} channels'}
      - {that: offset_groups > 0 and C % offset_groups == 0, else: '`offset_groups` must divide the {C} channels'}
      - {that: moves == 3 * offset_groups * KH * KW, else: '`offset` must have {3 * offset_groups * KH * KW} channels, got {offset}'}
      - that: >-
          OH == (H + padding[0] + padding[1] - (KH - 1) * dilation[2] - 1) / stride[2] + 1
          and OW == (W + padding[2] + padding[3] - (KW - 1) * dilation[3] - 1) / stride[3] + 1
        else: '`offset` must have the height and the width of the result, got {offset}'
    dry_run: false
    reference: F.conv2d(sampled := sample(x, offset, kernel, stride, padding, dilation), weight, bias, kernel, groups=groups), sampled

  aclnnDeformableConv2dBackward:
    source: ops-nn/conv/convolution_backward/op_api/deformable_conv2d_backward_checker.cpp
    since: '9.1'
    chips: ['950']
    params:
      x: T[N, C, H, W]
      grad: T[N, O, OH, OW]
      taps: tensor
      weight: T[O, group_channels, KH, KW]
      offset: T[N, moves, OH, OW]
      kernel: int[]
      stride: int[]
      padding: int[]
      dilation: int[]
      groups: int64
      offset_groups: int64
      modulated: bool
      grad_input: out T[N, C, H, W]
      grad_weight: out T[O, group_channels, KH, KW]
      grad_offset: out T[N, moves, OH, OW]
      grad_bias: out T[O]
    types: *types
    layouts: {x|grad|taps|weight|offset|grad_input|grad_weight|grad_offset: [NCHW], grad_bias: [ND]}
    require: *rules
    dry_run: false
    reference: >-
      *vjp(lambda x, weight, offset: F.conv2d(sample(x, offset, kernel, stride, padding, dilation), weight, None, kernel, groups=groups),
      grad, x, weight, offset), grad.sum([0, 2, 3])
