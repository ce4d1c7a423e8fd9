format: 2
doc: Convolutions over one to three axes, plain or transposed, and their gradients.
emulate:
  aclnnConvolution:
    source: ops-nn/conv/convolution_forward/op_host/op_api/aclnn_convolution.cpp
    params:
      input: tensor
      weight: tensor
      bias: tensor?
      stride: int[]
      padding: int[]
      dilation: int[]
      transposed: bool
      output_padding: int[]?
      groups: int64
      out: out tensor
      cube_math_type: int8
    types: {input|weight|bias|out: [f32, f16, bf16]}
    layouts:
      input|weight|out: {all: [NCL, NCHW, NCDHW], A2|A3: [NDHWC]}
      bias: [ND, NCL, NCHW, NCDHW]
    let: &axes {axes: rank(input) - 2}
    require:
      - &ranks {that: 'axes in [1, 2, 3] and rank(weight) == rank(input)', else: '`input` and `weight` must have one rank, from 3 to 5'}
      - &steps {that: len(stride) == axes and len(dilation) == axes, else: '`stride` and `dilation` must have {axes} entries'}
      - that: len(padding) == axes or len(padding) == 2 * axes and (axes == 2 or axes == 1 and not transposed)
        else: '`padding` must have {axes} entries, got {padding}'
      - {that: not transposed or output_padding, status: 161001, else: '`output_padding` is required'}
      - {that: cube_math_type >= 0 and cube_math_type <= 4, else: '`cube_math_type` must be from 0 to 4'}
    reference: convolution(input, weight, bias, stride, padding, dilation, transposed, output_padding, groups)

  aclnnConvolutionBackward:
    source: ops-nn/conv/convolution_backward/op_api/convolution_backward_checker.cpp
    params:
      grad: tensor
      input: tensor
      weight: tensor
      bias_sizes: int[]?
      stride: int[]
      padding: int[]
      dilation: int[]
      transposed: bool
      output_padding: int[]
      groups: int32
      mask: bool[3]
      cube_math_type: int8
      grad_input: out tensor?
      grad_weight: out tensor?
      grad_bias: out tensor?
    types: {grad|input|weight|grad_input|grad_weight|grad_bias: [f32, f16, bf16]}
    layouts: {grad|input|weight|grad_input|grad_weight: [ND, NCL, NCHW, NCDHW]}
    let: *axes
    require:
      - *ranks
      - *steps
      - {that: len(padding) == axes or axes == 2 and len(padding) == 4, else: '`padding` must have {axes} entries, got {padding}'}
      - that: (grad_input or not mask[0]) and (grad_weight or not mask[1]) and (grad_bias or not mask[2])
        status: 161001
        else: each gradient that `mask` asks for is required
      - {that: cube_math_type >= 0 and cube_math_type <= 3, else: '`cube_math_type` must be from 0 to 3'}
    reference: wanted(mask, gradients(grad, input, weight, stride, padding, dilation, transposed, output_padding, groups, mask))
