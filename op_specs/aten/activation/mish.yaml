format: 2
doc: '`self * tanh(softplus(self))`.'
types: {T: [floats, float8s]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::activation::mish
  cpu: crate::cpu::aten::activation::mish
  aclnn:
    header: aclnnop/aclnn_mish.h
    source: ops-nn/activation/mish/op_api/aclnn_mish.cpp
    library: nn
    since: 8.1.RC1
    types: {T: [f32, f16, bf16]}
    strided: [out]
  forms:
    mish: aclnnMish
    mish_: aclnnInplaceMish
samples:
  fill: {self: 'normal(0, 3)'}
