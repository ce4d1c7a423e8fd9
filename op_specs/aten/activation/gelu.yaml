format: 2
name: gelu
doc: >-
  `self` times the normal distribution function at `self`, or an approximation by `tanh`. `aclnnGelu` computes the
  approximation, and by default torch_npu calls it for both.
types: {T: [floats, float8s]}
args:
  self: {is: 'T[*sizes]', strided: true}
keywords:
  approximate: str = "none"
require:
  - {that: 'approximate in ["none", "tanh"]', else: '`approximate` must be none or tanh, got {approximate}'}
outputs:
  out: {is: 'T[*sizes]', may_alias: [self]}
reference:
  elementwise: crate::reference::aten::activation::gelu
  cpu: crate::cpu::aten::activation::gelu
  dtype: T
  scalar_dtype: T
aclnn:
  - name: aclnnGeluV2
    header: aclnnop/aclnn_gelu_v2.h
    source: ops-nn/activation/gelu_v2/op_api/aclnn_gelu_v2.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    params:
      self: tensor
      approximate: {is: int64, map: {none: 0, tanh: 1}}
      out: tensor
    types: {T: [f32, f16, bf16]}
    strided: [out]
  - name: aclnnGelu
    header: aclnnop/aclnn_gelu.h
    source: ops-nn/activation/gelu/op_api/aclnn_gelu.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    when: approximate == "tanh"
    params: {self: tensor, out: tensor}
    types: {T: [f32, f16, bf16]}
    formats: plain
    strided: [out]
samples:
  sizes: [{sizes: [3, 37]}, {sizes: [2, 3, 5]}, {sizes: [0, 4]}]
  vary: {approximate: [none, tanh]}
  refused: [{set: {approximate: erf}, says: none or tanh}]
