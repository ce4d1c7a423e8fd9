format: 2
doc: '`other - alpha * self`.'
types:
  T: &any [floats, integers, wide_unsigned, float8s]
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
  function: crate::reference::aten::arithmetic::rsub
  cpu: crate::cpu::aten::arithmetic::rsub
  aclnn:
    header: aclnnop/aclnn_rsub.h
    source: ops-math/math/sub/op_api/aclnn_rsub.cpp
    library: math
    since: 8.1.RC1
    types: {T|U: [floats, integers, complex]}
    casts: [out]
    strided: [out]
  forms:
    rsub.Tensor: {rust: rsub, aclnn: aclnnRsub}
    rsub.Scalar: {scalars: [other], aclnn: aclnnRsubs}
samples:
  vary: {alpha: [1, -3, 0.5]}
