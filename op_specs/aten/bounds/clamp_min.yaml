format: 2
doc: Each value, raised to `min`.
types: {T: [floats, integers, wide_unsigned, float8s]}
args:
  self: T[...]
  min: T[...]
elementwise:
  function: crate::reference::aten::bounds::maximum
  cpu: crate::cpu::aten::bounds::maximum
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
    clamp_min: {scalars: [min], aclnn: aclnnClampMin}
