format: 2
doc: '`-self`.'
types: {T: [floats, integers, wide_unsigned, float8s]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::arithmetic::neg
  cpu: crate::cpu::aten::arithmetic::neg
  aclnn:
    header: aclnnop/aclnn_neg.h
    source: ops-math/math/neg/op_api/aclnn_neg.cpp
    library: math
    since: 8.1.RC1
    types: {T: [floats, i32, i64, i8, complex]}
    casts: [out]
    strided: [out]
  foreach:
    header: aclnnop/aclnn_foreach_neg.h
    source: ops-nn/foreach/foreach_neg/op_host/foreach_neg_def.cpp
    library: nn
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T: {all: [f32, f16, bf16, i32], A2 since 9.2|A3 since 9.2: [i16, i8, u8]}}
  forms:
    neg: aclnnNeg
    neg_: aclnnInplaceNeg
    _foreach_neg: aclnnForeachNeg
