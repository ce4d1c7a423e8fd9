format: 2
doc: Each value, held between `min_val` and `max_val`.
types: {T: [floats, integers, wide_unsigned, float8s]}
args:
  self: T[...]
  min_val: scalar = -1
  max_val: scalar = 1
require:
  - that: not T in [u8, u16, u32, u64] or number(min_val) >= 0
    else: '`min_val` must not be negative for {T}, got {min_val}'
elementwise:
  function: crate::reference::aten::activation::hardtanh
  cpu: crate::cpu::aten::bounds::between
  aclnn:
    header: aclnnop/aclnn_hardtanh.h
    source: ops-math/conversion/clip_by_value_v2/op_api/aclnn_hardtanh.cpp
    library: math
    since: 8.1.RC1
    types: {T: [floats, integers]}
    strided: [out]
    require:
      - {that: not number(min_val) > number(max_val), else: '`min_val` must not be above `max_val`'}
  forms:
    hardtanh: aclnnHardtanh
    hardtanh_: aclnnInplaceHardtanh
samples:
  vary: {min_val: [-1, 0], max_val: [1, 2.5]}
  fill: {self: 'normal(0, 3)'}
