format: 2
doc: The lesser of `self` and `other`, or NaN if either is.
types:
  T: &any [floats, integers, bool, wide_unsigned, float8s]
  U: *any
args:
  self: T[...]
  other: U[...]
elementwise:
  function: crate::reference::aten::bounds::minimum
  cpu: crate::cpu::aten::bounds::minimum
  aclnn:
    header: aclnnop/aclnn_minimum.h
    source: ops-math/math/minimum/op_api/aclnn_minimum.cpp
    library: math
    since: 8.1.RC1
    types: {T|U|out: [floats, integers, bool]}
    casts: [out]
    strided: [out]
  foreach:
    library: nn
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T: [f32, f16, bf16, i32]}
  forms:
    minimum: aclnnMinimum
    _foreach_minimum.List:
      aclnn:
        name: aclnnForeachMinimumList
        header: aclnnop/aclnn_foreach_minimum_list.h
        source: ops-nn/foreach/foreach_minimum_list/op_host/foreach_minimum_list_def.cpp
    _foreach_minimum.Scalar:
      scalars: [other]
      aclnn:
        name: aclnnForeachMinimumScalarV2
        header: aclnnop/aclnn_foreach_minimum_scalar_v2.h
        source: ops-nn/foreach/foreach_minimum_scalar/op_host/op_api/aclnn_foreach_minimum_scalar_v2.cpp
        formats: plain
    _foreach_minimum.ScalarList:
      scalar_lists: [other]
      aclnn:
        name: aclnnForeachMinimumScalarList
        header: aclnnop/aclnn_foreach_minimum_scalar_list.h
        source: ops-nn/foreach/foreach_minimum_scalar_list/op_host/foreach_minimum_scalar_list_def.cpp
