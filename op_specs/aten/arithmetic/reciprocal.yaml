format: 2
doc: '`1 / self`.'
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::arithmetic::reciprocal
  cpu: crate::cpu::aten::arithmetic::reciprocal
  promotion: int_to_float
  aclnn:
    header: aclnnop/aclnn_reciprocal.h
    source: ops-math/math/reciprocal/op_api/aclnn_reciprocal.cpp
    library: math
    since: 8.1.RC1
    types:
      T: [floats, integers, bool, complex]
      out: [floats, complex]
    casts: [out]
    formats: same
    strided: [out]
  foreach:
    header: aclnnop/aclnn_foreach_reciprocal.h
    source: ops-nn/foreach/foreach_reciprocal/op_host/foreach_reciprocal_def.cpp
    library: nn
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T: [f32, f16, bf16]}
  forms:
    reciprocal: aclnnReciprocal
    reciprocal_: aclnnInplaceReciprocal
    _foreach_reciprocal: aclnnForeachReciprocal
