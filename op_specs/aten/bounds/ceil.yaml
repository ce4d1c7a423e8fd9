format: 2
doc: Each value, rounded up.
types: {T: [floats, integers, wide_unsigned, float8s]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::bounds::ceil
  cpu: crate::cpu::aten::bounds::ceil
  aclnn:
    header: aclnnop/aclnn_ceil.h
    source: ops-math/math/ceil/op_api/aclnn_ceil.cpp
    library: math
    since: 8.1.RC1
    types: {T: [floats]}
    strided: [out]
  foreach:
    header: aclnnop/aclnn_foreach_round_off_number_v2.h
    source: ops-nn/foreach/foreach_round_off_number/op_host/op_api/aclnn_foreach_round_off_number_v2.cpp
    library: nn
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T: {all: [f32, f16, bf16, i32], A2 since 9.2|A3 since 9.2: [i16]}}
  forms:
    ceil: aclnnCeil
    ceil_: aclnnInplaceCeil
    _foreach_ceil:
      aclnn:
        name: aclnnForeachRoundOffNumberV2
        params: {round_mode: scalar = 3}
        formats: plain
samples:
  fill: {self: 'normal(0, 9)'}
