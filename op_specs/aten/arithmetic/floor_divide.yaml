format: 2
doc: '`self / other`, rounded down. An integer that is divided by 0 gives -1.'
types:
  T: &any [floats, integers, bool, wide_unsigned, float8s]
  U: *any
args:
  self: T[...]
  other: U[...]
elementwise:
  function: crate::reference::aten::arithmetic::floor_divide
  cpu: crate::cpu::aten::arithmetic::floor_divide
  aclnn:
    header: aclnnop/aclnn_floor_divide.h
    source: ops-math/math/floor_div/op_api/aclnn_floor_divide.cpp
    library: math
    since: 8.1.RC1
    types: {T|U: [floats, integers, bool]}
    casts: {out: any}
    strided: [out]
    require:
      - that: can_cast(common, dtype(out))
        on: [950]
        else: '`out` has dtype {dtype(out)}, and cannot hold a result of {common}'
  forms:
    floor_divide: aclnnFloorDivide
    floor_divide.Scalar: {scalars: [other], aclnn: aclnnFloorDivides}
    floor_divide_.Tensor: {rust: floor_divide_in_place, aclnn: aclnnInplaceFloorDivide}
    floor_divide_.Scalar: {scalars: [other], aclnn: aclnnInplaceFloorDivides}
samples:
  vary: {other: [2, -3, 0.5]}
  fill: {other: 'uniform(1, 5)'}
