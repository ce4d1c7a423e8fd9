format: 2
doc: '`self + weight * (end - self)`.'
types: {T: [floats, float8s]}
args:
  self: T[...]
  end: T[...]
  weight: T[...]
elementwise:
  function: crate::reference::aten::arithmetic::lerp
  cpu: crate::cpu::aten::arithmetic::lerp
  aclnn:
    header: aclnnop/aclnn_lerp_tensor.h
    source: ops-math/math/lerp/op_api/aclnn_lerp_tensor.cpp
    library: math
    since: 8.1.RC1
    types: {T: [f32, f16, bf16]}
    strided: [out]
  foreach:
    library: nn
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T: [f32, f16, bf16]}
  forms:
    lerp.Tensor: {rust: lerp, aclnn: aclnnLerp}
    lerp_.Tensor: {rust: lerp_in_place, aclnn: aclnnInplaceLerp}
    lerp.Scalar:
      scalars: [weight]
      aclnn:
        name: aclnnLerps
        header: aclnnop/aclnn_lerp_scalar.h
        source: ops-math/math/lerp/op_api/aclnn_lerp_scalar.cpp
        types:
          T: [f32, f16, bf16]
          out: [floats]
        casts: [out]
    lerp_.Scalar:
      scalars: [weight]
      aclnn:
        name: aclnnInplaceLerps
        header: aclnnop/aclnn_lerp_scalar.h
        source: ops-math/math/lerp/op_api/aclnn_lerp_scalar.cpp
    _foreach_lerp.List:
      aclnn:
        name: aclnnForeachLerpList
        header: aclnnop/aclnn_foreach_lerp_list.h
        source: ops-nn/foreach/foreach_lerp_list/op_host/op_api/aclnn_foreach_lerp_list.cpp
        formats: plain
        strided: {since 9.2: [out]}
    _foreach_lerp.Scalar:
      scalars: [weight]
      aclnn:
        name: aclnnForeachLerpScalar
        header: aclnnop/aclnn_foreach_lerp_scalar.h
        source: ops-nn/foreach/foreach_lerp_scalar/op_host/op_api/aclnn_foreach_lerp_scalar.cpp
        formats: plain
        strided: {since 9.2: [out]}
samples:
  vary: {weight: [0.25, 0.75, 2]}
