format: 2
doc: A convolution of int8 values, scaled for each output channel.
emulate:
  aclnnQuantConvolution:
    source: ops-nn/conv/convolution_forward/op_host/op_api/aclnn_quant_convolution.cpp
    since: '8.5'
    params:
      input: tensor
      weight: tensor
      bias: tensor?
      scale: tensor
      offset: tensor?
      stride: int[]
      padding: int[]
      dilation: int[]
      transposed: bool
      output_padding: int[]?
      groups: int64
      offset_x: int32
      round_mode: str?
      out: out tensor
    types:
      input|weight: {all: [i8], 950: [f8e4m3]}
      bias: {all: [f32, f16, bf16], 950: [i32]}
      scale: {all: [f32], 950: [i64, u64]}
      out: {all: [f16, bf16], 950: [f32, f8e4m3]}
    layouts: {input|weight|out: {all: [NCDHW], 950: [NCHW]}}
    require:
      - {that: 'rank(input) in [4, 5] and rank(weight) == rank(input)', else: '`input` and `weight` must have one rank, 4 or 5'}
      - {that: not transposed and not offset, else: '`transposed` and `offset` are reserved'}
      - {that: groups == 1 and offset_x == 0, on: [A2, A3], else: '`groups` must be 1, and `offset_x` 0'}
      - that: shape(scale) == shape(weight)[:1] and (not bias or shape(bias) == shape(scale))
        else: '`scale` and `bias` must have shape {shape(weight)[:1]}'
      - {that: dtype(input) == i8 and dtype(weight) == i8, lacks: true, else: a convolution of 8-bit floats is not emulated}
      - {that: 'dtype(out) in [f16, bf16]', else: 'the result of int8 must be f16 or bf16'}
      - {that: not bias or dtype(bias) != i32, lacks: true, else: an i32 bias is not emulated}
      - {that: offset_x == 0, lacks: true, else: '`offset_x` is not emulated'}
      - {that: len(padding) <= rank(input) - 2, lacks: true, else: a padding for each side is not emulated}
    reference: convolution(input, weight, bias, scale, stride, padding, dilation, groups)
