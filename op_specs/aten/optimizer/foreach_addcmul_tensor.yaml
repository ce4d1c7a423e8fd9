format: 2
name: _foreach_addcmul
overload: Tensor
rust: foreach_addcmul_tensor
doc: '`self[i] + scalars[i] * tensor1[i] * tensor2[i]`, with the scalars on the device.'
types:
  T: [floats, i32]
  S: [T, f32]
args:
  self: T[*sizes[i]] for i in count
  tensor1: T[*sizes[i]] for i in count
  tensor2: T[*sizes[i]] for i in count
  scalars: S[count]
require:
  - {that: count > 0, else: '`self` must have at least one tensor'}
  - {that: is_float(T) or S == T, else: '`scalars` must have dtype {T}, got {S}'}
outputs:
  out: {is: 'T[*sizes[i]] for i in count', may_alias: [self, tensor1, tensor2]}
reference: crate::reference::aten::optimizer::foreach_addcmul
cpu: crate::cpu::aten::optimizer::foreach_addcmul
aclnn:
  - name: aclnnForeachAddcmulScalarList
    header: aclnnop/aclnn_foreach_addcmul_scalar_list.h
    source: ops-nn/foreach/foreach_addcmul_scalar_list/op_host/foreach_addcmul_scalar_list_def.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    chips: [A2, A3, 950]
    params: {self: 'tensor[]', tensor1: 'tensor[]', tensor2: 'tensor[]', scalars: tensor, out: 'tensor[]'}
    types: {T: [f32, f16, bf16, i32]}
    require:
      - {that: count <= 256, unreliable: true, else: 'a list must have at most 256 tensors, got {count}'}
samples:
  sizes: [{count: 3, sizes: [2, 5]}, {count: 1, sizes: [37]}, {count: 2, sizes: [0, 4]}]
