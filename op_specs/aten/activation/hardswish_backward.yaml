format: 2
name: hardswish_backward
doc: The gradient of `hardswish`.
types: {T: [floats, float8s]}
args:
  grad_output: {is: 'T[*sizes]', strided: true}
  self: {is: 'T[*sizes]', strided: true}
keywords:
  closed: {is: bool = false, doc: 'Whether -3 and 3 belong to the curved part, as in `aclnnHardswishBackward`.'}
outputs:
  out: {is: 'T[*sizes]', may_alias: [grad_output, self]}
reference:
  elementwise: crate::reference::aten::activation::hardswish_backward
  cpu: crate::cpu::aten::activation::hardswish_backward
  dtype: T
  scalar_dtype: T
aclnn:
  - name: aclnnHardswishBackwardV2
    header: aclnnop/aclnn_hardswish_backward_v2.h
    source: ops-nn/activation/hard_swish_grad_v2/op_host/op_api/aclnn_hardswish_backward_v2.cpp
    library: nn
    since: '8.5'
    inherit: true
    when: not closed
    params: {grad_output: tensor, self: tensor, out: tensor}
    types: {T: [f32, f16, bf16]}
    strided: [out]
  - name: aclnnHardswishBackward
    header: aclnnop/aclnn_hardswish_backward.h
    source: ops-nn/activation/hard_swish_grad/op_host/op_api/aclnn_hardswish_backward.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    when: closed
    params: {grad_output: tensor, self: tensor, out: tensor}
    types: {T: [f32, f16, bf16]}
    strided: [out]
samples:
  sizes: [{sizes: [3, 37]}, {sizes: [2, 3, 5]}, {sizes: [0, 4]}]
  vary: {closed: [false, true]}
  fill: {self: 'integers(-4, 4)'}
