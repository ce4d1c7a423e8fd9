format: 2
doc: The whole number nearest to each value, with ties to even.
types: {T: [floats, integers, wide_unsigned, float8s]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::bounds::round
  cpu: crate::cpu::aten::bounds::round
  aclnn:
    header: aclnnop/aclnn_round.h
    source: ops-math/math/round/op_api/aclnn_round.cpp
    library: math
    since: 8.1.RC1
    types: {T: [floats, i32, i64]}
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
    round: aclnnRound
    round_: aclnnInplaceRound
    _foreach_round:
      aclnn:
        name: aclnnForeachRoundOffNumberV2
        params: {round_mode: scalar = 1}
        formats: plain
samples:
  fill: {self: 'normal(0, 9)'}
