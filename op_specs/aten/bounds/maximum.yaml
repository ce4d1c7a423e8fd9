format: 2
doc: The greater of `self` and `other`, or NaN if either is.
types:
  T: &any [floats, integers, bool, wide_unsigned, float8s]
  U: *any
args:
  self: T[...]
  other: U[...]
elementwise:
  function: crate::reference::aten::bounds::maximum
  cpu: crate::cpu::aten::bounds::maximum
  aclnn:
    header: aclnnop/aclnn_maximum.h
    source: ops-math/math/maximum/op_api/aclnn_maximum.cpp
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
    maximum: aclnnMaximum
    _foreach_maximum.List:
      aclnn:
        name: aclnnForeachMaximumList
        header: aclnnop/aclnn_foreach_maximum_list.h
        source: ops-nn/foreach/foreach_maximum_list/op_host/foreach_maximum_list_def.cpp
    _foreach_maximum.Scalar:
      scalars: [other]
      aclnn:
        name: aclnnForeachMaximumScalarV2
        header: aclnnop/aclnn_foreach_maximum_scalar_v2.h
        source: ops-nn/foreach/foreach_maximum_scalar/op_host/op_api/aclnn_foreach_maximum_scalar_v2.cpp
        formats: plain
    _foreach_maximum.ScalarList:
      scalar_lists: [other]
      aclnn:
        name: aclnnForeachMaximumScalarList
        header: aclnnop/aclnn_foreach_maximum_scalar_list.h
        source: ops-nn/foreach/foreach_maximum_scalar_list/op_host/foreach_maximum_scalar_list_def.cpp
