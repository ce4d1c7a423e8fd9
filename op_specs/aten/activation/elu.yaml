format: 2
doc: '`scale * self` above 0, and `scale * alpha * (exp(input_scale * self) - 1)` elsewhere.'
types: {T: [floats, float8s]}
args:
  self: T[...]
  alpha: scalar = 1
  scale: scalar = 1
  input_scale: scalar = 1
elementwise:
  function: crate::reference::aten::activation::elu
  cpu: crate::cpu::aten::activation::elu
  aclnn:
    header: aclnnop/aclnn_elu.h
    source: ops-nn/activation/elu/op_api/aclnn_elu.cpp
    library: nn
    since: 8.1.RC1
    types: {T: [floats]}
    casts: [out]
    strided: [out]
  forms:
    elu: aclnnElu
    elu_: aclnnInplaceElu
samples:
  vary: {alpha: [1, 1.5], scale: [1, 0.75], input_scale: [1, 2]}
