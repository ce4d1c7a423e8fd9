format: 2
doc: 1 for a value above zero, -1 for one below, and 0 for the rest.
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::arithmetic::sign
  cpu: crate::cpu::aten::arithmetic::sign
  aclnn:
    header: aclnnop/aclnn_sign.h
    source: ops-math/math/sign/op_api/aclnn_sign.cpp
    library: math
    since: 8.1.RC1
    types: {T: [floats, i32, i64, bool, complex]}
    strided: [out]
  foreach:
    header: aclnnop/aclnn_foreach_sign.h
    source: ops-nn/foreach/foreach_sign/op_host/foreach_sign_def.cpp
    library: nn
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T: [f32, f16, bf16, i8, i32, i64]}
  forms:
    sign: aclnnSign
    _foreach_sign: aclnnForeachSign
