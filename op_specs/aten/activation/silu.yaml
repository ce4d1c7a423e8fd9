format: 2
doc: '`self * sigmoid(self)`.'
types: {T: [floats, float8s]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::activation::silu
  cpu: crate::cpu::aten::activation::silu
  aclnn:
    header: aclnnop/aclnn_silu.h
    source: ops-nn/activation/swish/op_api/aclnn_silu.cpp
    library: nn
    since: 8.1.RC1
    types: {T: [f32, f16, bf16]}
    strided: [out]
  forms:
    silu: aclnnSilu
samples:
  fill: {self: 'normal(0, 3)'}
