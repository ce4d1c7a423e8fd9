format: 2
doc: '`self > other`.'
types:
  T: &any [floats, integers, bool, wide_unsigned, float8s]
  U: *any
args:
  self: T[...]
  other: U[...]
elementwise:
  function: crate::reference::aten::comparison::gt
  cpu: crate::cpu::aten::comparison::gt
  promotion: always_bool
  aclnn:
    header: aclnnop/aclnn_gt_tensor.h
    source: ops-math/math/greater/op_api/aclnn_gt_tensor.cpp
    library: math
    since: 8.1.RC1
    types:
      T|U: [floats, integers, bool, wide_unsigned]
      out: [floats, integers, bool, wide_unsigned, complex]
    casts: [out]
    strided: [out]
  forms:
    gt.Tensor:
      rust: gt
      aclnn:
        name: aclnnGtTensor
        require: &mixes
          - that: T == U or not (T in [u16, u32, u64] or U in [u16, u32, u64])
            on: [A2, A3]
            else: '{T} and {U} have no common dtype'
    gt.Scalar:
      scalars: [other]
      aclnn:
        name: aclnnGtScalar
        header: aclnnop/aclnn_gt_scalar.h
        source: ops-math/math/greater/op_api/aclnn_gt_scalar.cpp
    gt_.Tensor: {rust: gt_in_place, aclnn: {name: aclnnInplaceGtTensor, require: *mixes}}
    gt_.Scalar:
      scalars: [other]
      aclnn:
        name: aclnnInplaceGtScalar
        header: aclnnop/aclnn_gt_scalar.h
        source: ops-math/math/greater/op_api/aclnn_gt_scalar.cpp
samples:
  fill: {self: 'integers(-1, 3)', other: 'integers(-1, 3)'}
