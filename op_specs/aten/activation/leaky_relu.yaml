format: 2
doc: '`self` above 0, and `negative_slope * self` elsewhere.'
types: {T: [floats, float8s]}
args:
  self: T[...]
  negative_slope: scalar = 0.01
elementwise:
  function: crate::reference::aten::activation::leaky_relu
  cpu: crate::cpu::aten::activation::leaky_relu
  aclnn:
    header: aclnnop/aclnn_leaky_relu.h
    source: ops-nn/activation/leaky_relu/op_api/aclnn_leaky_relu.cpp
    library: nn
    since: 8.1.RC1
    types: {T: [floats]}
    casts: {out: any}
    strided: [out]
    require:
      - that: can_cast(T, dtype(out))
        on: [since 9.0]
        else: '`out` has dtype {dtype(out)}, and cannot hold a result of {T}'
  forms:
    leaky_relu: aclnnLeakyRelu
    leaky_relu_: aclnnInplaceLeakyRelu
samples:
  vary: {negative_slope: [0.01, -2]}
