format: 2
name: _foreach_copy_
rust: foreach_copy_in_place
doc: Copies each tensor of `src` into that of `self`, and converts it.
types:
  T: &any [floats, integers, bool, wide_unsigned, float8s]
  U: *any
args:
  self: mut T[*sizes[i]] for i in count
  src: {is: 'U[*sizes[i]] for i in count', strided: true}
require:
  - {that: count > 0, else: '`self` must have at least one tensor'}
  - {that: 'can_cast(U, T)', else: '`self` has dtype {T}, and cannot hold values of {U}'}
reference:
  elementwise: crate::reference::aten::optimizer::copy
  cpu: crate::cpu::aten::optimizer::copy
  dtype: U
  scalar_dtype: U
aclnn:
  - name: aclnnForeachCopy
    header: aclnnop/aclnn_foreach_copy.h
    source: ops-nn/foreach/foreach_copy/op_host/op_api/aclnn_foreach_copy.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    chips: [A2, A3, 950]
    params: {src: 'tensor[]', self: 'tensor[]'}
    types:
      T|U: [floats, integers, bool, u16, u32]
    formats: plain
    strided: {since 9.2: [self]}
    require:
      - that: T == U or T == f32 and U in [f16, bf16] or U == f32 and T in [f16, bf16]
        else: it converts only between f32 and floats of 16 bits, got {U} for {T}
      - {that: count <= 256, unreliable: true, else: 'a list must have at most 256 tensors, got {count}'}
samples:
  sizes: [{count: 3, sizes: [2, 5]}, {count: 1, sizes: [37]}, {count: 2, sizes: [0, 4]}]
