format: 2
doc: Each value, raised to 0.
types: {T: [floats, integers, wide_unsigned, float8s]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::activation::relu
  cpu: crate::cpu::aten::activation::relu
  aclnn:
    header: aclnnop/aclnn_relu.h
    source: ops-nn/activation/relu/op_api/aclnn_relu.cpp
    library: nn
    since: 8.1.RC1
    types: {T: [f32, f16, bf16, integers, not i16]}
    strided: [out]
  forms:
    relu: aclnnRelu
    relu_: aclnnInplaceRelu
