format: 2
doc: '`self * other`.'
types:
  T: &any [floats, integers, bool, wide_unsigned, float8s]
  U: *any
args:
  self: T[...]
  other: U[...]
elementwise:
  function: crate::reference::aten::arithmetic::mul
  cpu: crate::cpu::aten::arithmetic::mul
  aclnn:
    header: aclnnop/aclnn_mul.h
    source: ops-math/math/mul/op_api/aclnn_mul.cpp
    library: math
    since: 8.1.RC1
    types: {T|U|out: [floats, integers, bool, complex]}
    casts: [out]
    strided: [out]
  foreach:
    library: nn
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T: [f32, f16, bf16, i32]}
  forms:
    mul.Tensor:
      rust: mul
      aclnn:
        name: aclnnMul
        casts: {out: any}
        require:
          - that: can_cast(common, dtype(out))
            on: [A2, A3]
            else: '`out` has dtype {dtype(out)}, and cannot hold a result of {common}'
    mul.Scalar: {scalars: [other], aclnn: aclnnMuls}
    mul_.Tensor: {rust: mul_in_place, aclnn: aclnnInplaceMul}
    mul_.Scalar: {scalars: [other], aclnn: aclnnInplaceMuls}
    _foreach_mul.List:
      aclnn:
        name: aclnnForeachMulList
        header: aclnnop/aclnn_foreach_mul_list.h
        source: ops-nn/foreach/foreach_mul_list/op_host/op_api/aclnn_foreach_mul_list.cpp
        types: {T: {all: [f32, f16, bf16, i32], since 9.2: [i16, i8, u8]}}
        formats: plain
        strided: {since 9.2: [out]}
    _foreach_mul.Scalar:
      scalars: [other]
      aclnn:
        name: aclnnForeachMulScalarV2
        header: aclnnop/aclnn_foreach_mul_scalar_v2.h
        source: ops-nn/foreach/foreach_mul_scalar/op_host/op_api/aclnn_foreach_mul_scalar_v2.cpp
        formats: plain
    _foreach_mul.ScalarList:
      scalar_lists: [other]
      aclnn:
        name: aclnnForeachMulScalarList
        header: aclnnop/aclnn_foreach_mul_scalar_list.h
        source: ops-nn/foreach/foreach_mul_scalar_list/op_host/foreach_mul_scalar_list_def.cpp
