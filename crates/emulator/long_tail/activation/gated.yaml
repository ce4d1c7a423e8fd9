format: 2
doc: One half of an axis, gated by an activation of the other; and the gradients.
emulate:
  aclnnGlu:
    source: ops-nn/activation/glu/op_host/op_api/aclnn_glu.cpp
    params: {self: tensor, dim: int64, out: out tensor}
    types: {self|out: [floats]}
    reference: F.glu(self, dim)

  aclnnGluBackward:
    source: ops-nn/activation/glu_grad/op_api/aclnn_glu_backward.cpp
    params: {grad: 'T[*half]', self: 'T[*sizes]', dim: int64, out: 'out T[*sizes]'}
    types: {T: [floats]}
    reference: 'vjp(lambda x: F.glu(x, dim), grad, self)'

  aclnnGeGlu:
    source: ops-nn/activation/ge_glu_v2/op_host/op_api/aclnn_geglu.cpp
    params: {self: 'T[*sizes]', dim: int64, approximate: int64, out: 'out T[*half]', gelu: 'out T[*half]'}
    types: {T: [f32, f16, bf16]}
    require:
      - &approximate {that: 'approximate in [0, 1]', else: '`approximate` must be 0 or 1, got {approximate}'}
    reference: geglu(self, dim, approximate, False)
  aclnnGeGluV3:
    extends: aclnnGeGlu
    params: {approximate: same, activate_left: bool}
    reference: geglu(self, dim, approximate, activate_left)

  aclnnGeGluBackward:
    source: ops-nn/activation/ge_glu_grad_v2/op_host/op_api/aclnn_geglu_backward.cpp
    params: {grad: 'T[*half]', self: 'T[*sizes]', gelu: 'T[*half]', dim: int64, approximate: int64, out: 'out T[*sizes]'}
    types: {T: [f32, f16, bf16]}
    require: [*approximate]
    reference: geglu_gradient(grad, self, gelu, dim, approximate, False)
  aclnnGeGluV3Backward:
    extends: aclnnGeGluBackward
    params: {approximate: same, activate_left: bool}
    reference: geglu_gradient(grad, self, gelu, dim, approximate, activate_left)
