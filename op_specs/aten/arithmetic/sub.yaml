format: 2
doc: '`self - alpha * other`. Unlike PyTorch, it takes bools, as 0 and 1.'
types:
  T: &any [floats, integers, bool, wide_unsigned, float8s]
  U: *any
args:
  self: T[...]
  other: U[...]
keywords:
  alpha: scalar = 1
require:
  - that: is_float(common) or not is_float(dtype(alpha))
    else: '`alpha` must be whole for a result of {common}, got {alpha}'
elementwise:
  function: crate::reference::aten::arithmetic::sub
  cpu: crate::cpu::aten::arithmetic::sub
  aclnn:
    header: aclnnop/aclnn_sub.h
    source: ops-math/math/sub/op_api/aclnn_sub.cpp
    library: math
    since: 8.1.RC1
    types: {T|U: [floats, integers, bool, complex]}
    casts: [out]
    strided: [out]
  foreach:
    library: nn
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T: [f32, f16, bf16, i32]}
  forms:
    sub.Tensor: {rust: sub, aclnn: aclnnSub}
    sub.Scalar: {scalars: [other], aclnn: aclnnSubs}
    sub_.Tensor: {rust: sub_in_place, aclnn: aclnnInplaceSub}
    sub_.Scalar: {scalars: [other], aclnn: aclnnInplaceSubs}
    _foreach_sub.List:
      aclnn:
        name: aclnnForeachSubListV2
        header: aclnnop/aclnn_foreach_sub_list_v2.h
        source: ops-nn/foreach/foreach_sub_list/op_host/op_api/aclnn_foreach_sub_list_v2.cpp
        types: {T: {all: [f32, f16, bf16, i32], A2 since 9.2|A3 since 9.2: [i16, i8, u8]}}
        formats: plain
    _foreach_sub.Scalar:
      scalars: [other]
      lacks: [alpha]
      aclnn:
        name: aclnnForeachSubScalarV2
        header: aclnnop/aclnn_foreach_sub_scalar_v2.h
        source: ops-nn/foreach/foreach_sub_scalar/op_host/op_api/aclnn_foreach_sub_scalar_v2.cpp
        formats: plain
    _foreach_sub.ScalarList:
      scalar_lists: [other]
      lacks: [alpha]
      aclnn:
        name: aclnnForeachSubScalarList
        header: aclnnop/aclnn_foreach_sub_scalar_list.h
        source: ops-nn/foreach/foreach_sub_scalar_list/op_host/foreach_sub_scalar_list_def.cpp
samples:
  vary: {alpha: [1, -3, 0.5]}
