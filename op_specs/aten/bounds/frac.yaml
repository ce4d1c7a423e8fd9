format: 2
doc: '`self - trunc(self)`.'
types: {T: [floats, integers, wide_unsigned, float8s]}
args: {self: 'T[...]'}
elementwise:
  function: crate::reference::aten::bounds::frac
  cpu: crate::cpu::aten::bounds::frac
  aclnn:
    header: aclnnop/aclnn_frac.h
    source: ops-math/math/sub/op_api/aclnn_frac.cpp
    library: math
    since: 8.1.RC1
    types: {T: [f32, f16, bf16, integers]}
    strided: [out]
  foreach:
    header: aclnnop/aclnn_foreach_round_off_number_v2.h
    source: ops-nn/foreach/foreach_round_off_number/op_host/op_api/aclnn_foreach_round_off_number_v2.cpp
    library: nn
    since: 8.1.RC1
    chips: [A2, A3, 950]
    types: {T: {all: [f32, f16, bf16, i32], A2 since 9.2|A3 since 9.2: [i16]}}
  forms:
    frac: aclnnFrac
    frac_: aclnnInplaceFrac
    _foreach_frac:
      aclnn:
        name: aclnnForeachRoundOffNumberV2
        params: {round_mode: scalar = 7}
        formats: plain
samples:
  fill: {self: 'normal(0, 9)'}
