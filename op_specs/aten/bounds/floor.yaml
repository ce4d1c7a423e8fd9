format: 2
doc: Each value, rounded down.
types: {T: [floats, integers, wide_unsigned, float8s]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::bounds::floor
  cpu: crate::cpu::aten::bounds::floor
  aclnn:
    header: aclnnop/aclnn_floor.h
    source: ops-math/math/floor/op_api/aclnn_floor.cpp
    library: math
    since: 8.1.RC1
    types: {T: [floats, integers, wide_unsigned]}
    formats: plain
    strided: [out]
  foreach:
    header: aclnnop/aclnn_foreach_round_off_number_v2.h
    source: ops-nn/foreach/foreach_round_off_number/op_host/op_api/aclnn_foreach_round_off_number_v2.cpp
    library: nn
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T: {all: [f32, f16, bf16, i32], A2 since 9.2|A3 since 9.2: [i16]}}
  forms:
    floor: aclnnFloor
    floor_: aclnnInplaceFloor
    _foreach_floor:
      aclnn:
        name: aclnnForeachRoundOffNumberV2
        params: {round_mode: scalar = 2}
        formats: plain
samples:
  fill: {self: 'normal(0, 9)'}
