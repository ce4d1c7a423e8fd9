format: 2
doc: '`1 / (1 + exp(-self))`.'
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::activation::sigmoid
  cpu: crate::cpu::aten::activation::sigmoid
  promotion: int_to_float
  aclnn:
    header: aclnnop/aclnn_sigmoid.h
    source: ops-nn/activation/sigmoid/op_api/aclnn_sigmoid.cpp
    library: nn
    since: 8.1.RC1
    types:
      T: [floats, integers, bool, complex]
      out: [floats, complex]
    casts: [out]
    strided: [out]
  foreach:
    header: aclnnop/aclnn_foreach_sigmoid.h
    source: ops-nn/foreach/foreach_sigmoid/op_host/foreach_sigmoid_def.cpp
    library: nn
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T: [f32, f16, bf16]}
  forms:
    sigmoid: aclnnSigmoid
    sigmoid_: aclnnInplaceSigmoid
    _foreach_sigmoid: aclnnForeachSigmoid
samples:
  fill: {self: 'normal(0, 3)'}
