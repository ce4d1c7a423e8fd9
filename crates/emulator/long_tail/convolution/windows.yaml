format: 2
doc: Sliding windows laid side by side, and summed back to where they came from.
emulate:
  aclnnIm2col:
    source: ops-math/conversion/im2col/op_api/aclnn_im2col.cpp
    params: {self: tensor, kernel: 'int[]', dilation: 'int[]', padding: 'int[]', stride: 'int[]', out: out tensor}
    types: {self: {all: &floats [f32, f16, bf16], 950: [f64, integers, wide_unsigned, bool, c64]}}
    require:
      - &pairs
        that: len(kernel) == 2 and len(dilation) == 2 and len(padding) == 2 and len(stride) == 2
        else: '`kernel`, `dilation`, `padding` and `stride` must have 2 entries'
    reference: im2col(self, kernel, dilation, padding, stride)

  aclnnIm2colBackward:
    source: ops-cv/image/col2im/op_api/aclnn_im2col_backward.cpp
    params: {grad: tensor, size: 'int[]', kernel: 'int[]', dilation: 'int[]', padding: 'int[]', stride: 'int[]', out: out tensor}
    types: {grad|out: *floats}
    require: [*pairs]
    reference: aten.col2im(grad, size, kernel, dilation, padding, stride)
