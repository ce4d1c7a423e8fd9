format: 2
doc: The sum of a list of tensors.
emulate:
  aclnnSum:
    source: ops-math/math/accumulate_nv2/op_api/aclnn_sum.cpp
    params: {tensors: 'tensor[]', out: out tensor}
    types: {tensors|out: [f32, f16, i32, i8, u8]}
    require:
      - {that: len(tensors) > 0, else: '`tensors` must not be empty'}
    reference: sum(tensors)

  aclnnAddN:
    source: ops-math/math/add_n/op_api/aclnn_add_n.cpp
    since: '9.1'
    chips: [A2, A3, 950]
    params: {tensors: 'T[*sizes] for i in n', out: 'out T[*sizes]'}
    types: {T: [f32, f16, bf16, i32, i64]}
    formats: plain
    idle: n == 0
    reference: sum(tensors)
