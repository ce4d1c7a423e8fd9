format: 2
doc: Sets each tensor to zero.
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::optimizer::zero
  cpu: crate::cpu::aten::optimizer::zero
  foreach:
    header: aclnnop/aclnn_foreach_zero_inplace.h
    source: ops-nn/foreach/foreach_zero_inplace/op_host/foreach_zero_inplace_def.cpp
    library: nn
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T: [f32, f16, bf16, i32, i16]}
  forms:
    _foreach_zero_: aclnnForeachZeroInplace
