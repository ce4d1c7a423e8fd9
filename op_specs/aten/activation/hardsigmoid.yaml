format: 2
doc: '`self / 6 + 1 / 2`, held between 0 and 1.'
types: {T: [floats, float8s, i32]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::activation::hardsigmoid
  cpu: crate::cpu::aten::activation::hardsigmoid
  promotion: int_to_float
  aclnn:
    header: aclnnop/aclnn_hardsigmoid.h
    source: ops-nn/activation/hard_sigmoid/op_api/aclnn_hardsigmoid.cpp
    library: nn
    since: 8.1.RC1
    types: {T: [f32, f16, bf16, i32]}
    casts: {out: any}
    formats: same
    strided: [out]
    require:
      - {that: dtype(out) == T, else: '`out` must have dtype {T}, got {dtype(out)}'}
  forms:
    hardsigmoid: aclnnHardsigmoid
    hardsigmoid_: aclnnInplaceHardsigmoid
samples:
  fill: {self: 'normal(0, 3)'}
