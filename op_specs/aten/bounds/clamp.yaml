format: 2
doc: Each value, raised to `min` and then lowered to `max`.
types: {T: [floats, integers, wide_unsigned, float8s]}
args:
  self: T[...]
  min: scalar? = none
  max: scalar? = none
let:
  has_float: min and is_float(dtype(min)) or max and is_float(dtype(max))
  promoted: if has_float and not is_float(T) then f32 else T
require:
  - {that: min or max, else: '`min` or `max` must be given'}
elementwise:
  function: crate::reference::aten::bounds::clamp
  cpu: crate::cpu::aten::bounds::clamp
  aclnn:
    header: aclnnop/aclnn_clamp.h
    source: ops-math/conversion/clip_by_value_v2/op_api/aclnn_clamp.cpp
    library: math
    since: 8.1.RC1
    types: {T|out: [floats, integers]}
    casts: {out: any}
    strided: [out]
    require:
      - that: can_cast(T, dtype(out))
        on: [A2, A3]
        else: '`out` has dtype {dtype(out)}, and cannot hold a result of {T}'
      - that: can_cast(common, dtype(out))
        on: [950]
        else: '`out` has dtype {dtype(out)}, and cannot hold a result of {common}'
  forms:
    clamp: aclnnClamp
samples:
  vary: {min: [0, 0.25, none], max: [1, 0.75, none]}
  fill: {self: 'normal(0.5, 2)'}
