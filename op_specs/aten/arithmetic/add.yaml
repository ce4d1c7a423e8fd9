format: 2
doc: '`self + alpha * other`.'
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
  function: crate::reference::aten::arithmetic::add
  cpu: crate::cpu::aten::arithmetic::add
  aclnn:
    header: aclnnop/aclnn_add.h
    source: ops-math/math/add/op_api/aclnn_add.cpp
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
    add.Tensor: {rust: add, aclnn: aclnnAdd}
    add.Scalar: {scalars: [other], aclnn: aclnnAdds}
    add.ScalarAndTensor:
      rust: scalar_add
      scalars: [self]
      aclnn:
        name: aclnnAddV3
        header: aclnnop/aclnn_add_v3.h
        source: ops-math/math/add/op_api/aclnn_add_v3.cpp
        since: 8.5.0
        types: {U: [floats, integers, bool]}
        require:
          # The source refuses the others. They are computed, since torch_npu sends them here and has no other road.
          - that: U in [f32, f16, bf16, i32, i8]
            unreliable: true
            else: 'hardware takes an `other` of f32, f16, bf16, i32 or i8, got {U}'
    add_.Tensor: {rust: add_in_place, aclnn: aclnnInplaceAdd}
    add_.Scalar: {scalars: [other], aclnn: aclnnInplaceAdds}
    _foreach_add.List:
      aclnn:
        name: aclnnForeachAddListV2
        header: aclnnop/aclnn_foreach_add_list_v2.h
        source: ops-nn/foreach/foreach_add_list/op_host/op_api/aclnn_foreach_add_list_v2.cpp
        types: {T: {all: [f32, f16, bf16, i32], A2 since 9.2|A3 since 9.2: [i16, i8, u8]}}
        formats: plain
        strided: {since 9.2: [out]}
    _foreach_add.Scalar:
      scalars: [other]
      lacks: [alpha]
      aclnn:
        name: aclnnForeachAddScalarV2
        header: aclnnop/aclnn_foreach_add_scalar_v2.h
        source: ops-nn/foreach/foreach_add_scalar/op_host/op_api/aclnn_foreach_add_scalar_v2.cpp
        types: {T: {all: [f32, f16, bf16, i32], A2 since 9.2|A3 since 9.2: [i16, i8, u8]}}
        formats: plain
    _foreach_add.ScalarList:
      scalar_lists: [other]
      lacks: [alpha]
      aclnn:
        name: aclnnForeachAddScalarList
        header: aclnnop/aclnn_foreach_add_scalar_list.h
        source: ops-nn/foreach/foreach_add_scalar_list/op_host/foreach_add_scalar_list_def.cpp
samples:
  vary: {alpha: [1, -3, 0.5]}
