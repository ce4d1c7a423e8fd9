format: 2
doc: Sets `self` to `value` where `mask` holds.
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args:
  self: T[...]
  mask: (bool)[...]
  value: scalar
let:
  promoted: T
elementwise:
  function: crate::reference::aten::logic::masked_fill
  cpu: crate::cpu::aten::logic::masked_fill
  aclnn:
    header: aclnnop/aclnn_masked_fill_scalar.h
    source: ops-math/conversion/masked_fill/op_api/aclnn_masked_fill_scalar.cpp
    library: math
    since: 8.1.RC1
    types: {T: [f32, f16, bf16, i32, i64, i8, bool]}
    strided: [out]
  forms:
    masked_fill_.Scalar: {rust: masked_fill_in_place, aclnn: aclnnInplaceMaskedFillScalar}
samples:
  vary: {value: [7, 0.1]}
