format: 2
doc: Whether each value is infinite.
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::comparison::isinf
  cpu: crate::cpu::aten::comparison::isinf
  promotion: always_bool
  aclnn:
    header: aclnnop/aclnn_is_inf.h
    source: ops-math/math/is_inf/op_host/is_inf_def.cpp
    library: math
    since: 8.1.RC1
    types: {T: [f32, f16, bf16]}
  forms:
    isinf: aclnnIsInf
samples:
  fill: {self: 'normal(0, 1e39)'}
