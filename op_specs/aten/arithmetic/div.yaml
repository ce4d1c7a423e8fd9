format: 2
doc: '`self / other`, as floats.'
types:
  T: &any [floats, integers, bool, wide_unsigned, float8s]
  U: *any
args:
  self: T[...]
  other: U[...]
elementwise:
  function: crate::reference::aten::arithmetic::div
  cpu: crate::cpu::aten::arithmetic::div
  promotion: int_to_float
  aclnn:
    header: aclnnop/aclnn_div.h
    source: ops-math/math/div/op_api/aclnn_div.cpp
    library: math
    since: 8.1.RC1
    types: {T|U: [floats, integers, bool, complex]}
    casts: {out: any}
    formats: plain
    strided: [out]
    require:
      - that: can_cast(promoted, dtype(out))
        on: [A2, A3]
        else: '`out` has dtype {dtype(out)}, and cannot hold a result of {promoted}'
      - that: can_cast(common, dtype(out))
        on: [950]
        else: '`out` has dtype {dtype(out)}, and cannot hold a result of {common}'
  foreach:
    library: nn
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T: [f32, f16, bf16]}
  forms:
    div.Tensor: {rust: div, aclnn: aclnnDiv}
    div.Scalar:
      scalars: [other]
      aclnn:
        name: aclnnDivs
        require:
          - that: can_cast(T, dtype(out))
            on: [A2, A3]
            else: '`out` has dtype {dtype(out)}, and cannot hold a result of {T}'
          - that: can_cast(common, dtype(out))
            on: [950]
            else: '`out` has dtype {dtype(out)}, and cannot hold a result of {common}'
    div_.Tensor: {rust: div_in_place, aclnn: aclnnInplaceDiv}
    div_.Scalar: {scalars: [other], aclnn: aclnnInplaceDivs}
    _foreach_div.List:
      aclnn:
        name: aclnnForeachDivList
        header: aclnnop/aclnn_foreach_div_list.h
        source: ops-nn/foreach/foreach_div_list/op_host/op_api/aclnn_foreach_div_list.cpp
        formats: plain
        strided: {since 9.2: [out]}
    _foreach_div.Scalar:
      scalars: [other]
      aclnn:
        name: aclnnForeachDivScalarV2
        header: aclnnop/aclnn_foreach_div_scalar_v2.h
        source: ops-nn/foreach/foreach_div_scalar/op_host/op_api/aclnn_foreach_div_scalar_v2.cpp
        formats: plain
        strided: {since 9.2: [out]}
    _foreach_div.ScalarList:
      scalar_lists: [other]
      aclnn:
        name: aclnnForeachDivScalarList
        header: aclnnop/aclnn_foreach_div_scalar_list.h
        source: ops-nn/foreach/foreach_div_scalar_list/op_host/foreach_div_scalar_list_def.cpp
