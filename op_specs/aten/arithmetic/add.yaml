format: 2
doc: '`self + alpha * other`.'
types:
  T: &real [floats, integers, bool, wide_unsigned, float8s]
  U: *real
args:
  self: T[...]
  other: U[...]
keywords: {alpha: scalar = 1}
require:
  - that: is_float(common) or not is_float(dtype(alpha))
    else: '`alpha` must be whole for a result of {common}, got {alpha}'
elementwise:
  function: crate::reference::aten::arithmetic::add
  aclnn:
    header: aclnnop/aclnn_add.h
    source: ops-math/math/add/op_api/aclnn_add.cpp
    library: math
    since: 8.1.RC1
    types: {T|U: [floats, integers, bool, complex]}
    casts: [out]
    strided: [out]
  forms:
    add.Tensor: {rust: add, aclnn: aclnnAdd}
    add.Scalar: {scalars: [other], aclnn: aclnnAdds}
    add_.Tensor: {rust: add_in_place, aclnn: aclnnInplaceAdd}
    add_.Scalar: {scalars: [other], aclnn: aclnnInplaceAdds}
samples:
  vary: {alpha: [1, -3, 0.5]}
