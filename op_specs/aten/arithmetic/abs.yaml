format: 2
doc: The magnitude of each value.
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::arithmetic::abs
  cpu: crate::cpu::aten::arithmetic::abs
  aclnn:
    header: aclnnop/aclnn_abs.h
    source: ops-math/math/abs/op_api/aclnn_abs.cpp
    library: math
    since: 8.1.RC1
    types: {T: [floats, integers, bool, c64]}
    formats: same
    strided: [out]
  foreach:
    header: aclnnop/aclnn_foreach_abs.h
    source: ops-nn/foreach/foreach_abs/op_host/foreach_abs_def.cpp
    library: nn
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T: [f32, f16, bf16]}
  forms:
    abs: aclnnAbs
    _foreach_abs: aclnnForeachAbs
