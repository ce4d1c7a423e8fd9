format: 2
name: gelu_backward
doc: The gradient of `gelu`. `aclnnGeluBackward` computes that of the approximation.
types:
  T: &any [floats, float8s]
  U: *any
args:
  grad_output: {is: 'T[*grad_sizes]', strided: true}
  self: {is: 'U[*self_sizes]', strided: true}
keywords:
  approximate: str = "none"
let:
  common: if T == U then T else result_type(grad_output, self)
require:
  - {that: 'approximate in ["none", "tanh"]', else: '`approximate` must be none or tanh, got {approximate}'}
outputs:
  out: {is: 'common[*broadcast(grad_sizes, self_sizes)]', may_alias: [grad_output, self]}
reference:
  elementwise: crate::reference::aten::activation::gelu_backward
  cpu: crate::cpu::aten::activation::gelu_backward
  dtype: common
  scalar_dtype: common
aclnn:
  - name: aclnnGeluBackwardV2
    header: aclnnop/aclnn_gelu_backward_v2.h
    source: ops-nn/activation/gelu_grad_v2/op_api/aclnn_gelu_backward_v2.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    params: {grad_output: tensor, self: tensor, approximate: str, out: tensor}
    types: {T|U: [f32, f16, bf16]}
    strided: [out]
  - name: aclnnGeluBackward
    header: aclnnop/aclnn_gelu_backward.h
    source: ops-nn/activation/gelu_grad/op_api/aclnn_gelu_backward.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    when: approximate == "tanh"
    params: {grad_output: tensor, self: tensor, out: tensor}
    types: {T|U: [f32, f16, bf16]}
    casts: [out]
    strided: [out]
samples:
  sizes:
    - {grad_sizes: [3, 37], self_sizes: [3, 37]}
    - {grad_sizes: [2, 3, 5], self_sizes: [3, 1]}
    - {grad_sizes: [0, 4], self_sizes: [4]}
  vary: {approximate: [none, tanh]}
