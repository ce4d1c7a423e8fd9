format: 2
doc: '`log(1 + exp(beta * self)) / beta`, or `self` where `beta * self` is above `threshold`.'
types: {T: [floats, float8s]}
args:
  self: T[...]
  beta: scalar = 1
  threshold: scalar = 20
elementwise:
  function: crate::reference::aten::activation::softplus
  cpu: crate::cpu::aten::activation::softplus
  aclnn:
    header: aclnnop/aclnn_softplus.h
    source: ops-nn/activation/softplus_v2/op_api/aclnn_softplus.cpp
    library: nn
    since: 8.1.RC1
    types: {T: [f32, f16, bf16]}
    casts: [out]
    strided: [out]
  forms:
    softplus: aclnnSoftplus
samples:
  vary: {beta: [1, 0.5], threshold: [20, 2]}
  fill: {self: 'normal(0, 3)'}
