format: 2
doc: '`self * hardsigmoid(self)`.'
types: {T: [floats, float8s]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::activation::hardswish
  cpu: crate::cpu::aten::activation::hardswish
  aclnn:
    header: aclnnop/aclnn_hardswish.h
    source: ops-nn/activation/hard_swish/op_host/op_api/aclnn_hardswish.cpp
    library: nn
    since: 8.1.RC1
    types: {T|out: [f32, f16, bf16]}
    casts: [out]
    strided: [out]
  forms:
    hardswish: aclnnHardswish
    hardswish_: aclnnInplaceHardswish
samples:
  fill: {self: 'normal(0, 3)'}
