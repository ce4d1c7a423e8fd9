format: 2
doc: >-
  `self / other`, rounded towards zero under `trunc` and down under `floor`. An integer that is divided by 0 gives
  -1.
types:
  T: &any [floats, integers, bool, wide_unsigned, float8s]
  U: *any
args:
  self: T[...]
  other: U[...]
keywords:
  rounding_mode: str?
let:
  common: if rounding_mode or is_float(promoted) then promoted else f32
require:
  - that: not rounding_mode or rounding_mode in ["trunc", "floor"]
    else: '`rounding_mode` must be trunc or floor, got {rounding_mode}'
elementwise:
  function: crate::reference::aten::arithmetic::div_mode
  cpu: crate::cpu::aten::arithmetic::div_mode
  aclnn:
    header: aclnnop/aclnn_div.h
    source: ops-math/math/div/op_api/aclnn_div.cpp
    library: math
    since: 8.1.RC1
    types: {T|U: [floats, integers, bool, complex]}
    params: {rounding_mode: {is: int32, map: {'null': 0, trunc: 1, floor: 2}}}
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
  forms:
    div.Tensor_mode: {rust: div_mode, aclnn: aclnnDivMod}
    div.Scalar_mode:
      rust: div_mode_scalar
      scalars: [other]
      aclnn:
        name: aclnnDivMods
        require:
          - that: can_cast(T, dtype(out))
            on: [A2, A3]
            else: '`out` has dtype {dtype(out)}, and cannot hold a result of {T}'
          - that: can_cast(common, dtype(out))
            on: [950]
            else: '`out` has dtype {dtype(out)}, and cannot hold a result of {common}'
    div_.Tensor_mode: {rust: div_mode_in_place, aclnn: aclnnInplaceDivMod}
    div_.Scalar_mode: {rust: div_mode_scalar_in_place, scalars: [other], aclnn: aclnnInplaceDivMods}
samples:
  vary: {other: [2, -3, 0.5], rounding_mode: [floor, trunc, null]}
  fill: {other: 'uniform(1, 5)'}
