format: 2
doc: 'Replaces NaN and the infinities: by default with 0, and the greatest and least finite values.'
types: {T: [floats, integers, bool]}
args:
  self: T[...]
  nan: float? = none
  posinf: float? = none
  neginf: float? = none
let:
  largest: >-
    if T == f16 then 65504.0 else if T == bf16 then 3.3895313892515355e38
    else if T == f64 then 1.7976931348623157e308 else 3.4028234663852886e38
elementwise:
  function: crate::reference::aten::bounds::nan_to_num
  cpu: crate::cpu::aten::bounds::nan_to_num
  constants: [largest]
  aclnn:
    header: aclnnop/aclnn_nan_to_num.h
    source: ops-math/math/nan_to_num/op_api/aclnn_nan_to_num.cpp
    library: math
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T: [floats, not f64, integers, bool]}
    params:
      nan: float = nan ?? 0.0
      posinf: float = posinf ?? largest
      neginf: float = neginf ?? 0.0 - largest
    strided: [out]
  forms:
    nan_to_num: aclnnNanToNum
    nan_to_num_: aclnnInplaceNanToNum
samples:
  vary: {nan: [none, 2.0], posinf: [none, 5.0], neginf: [none, -7.0]}
