format: 2
name: _foreach_norm
overload: Scalar
rust: foreach_norm
doc: The norm of each tensor, of order 1, 2 or infinity.
types: {T: [floats]}
args:
  self: T[*sizes[i]] for i in count
  ord: scalar = 2
let:
  is_greatest: number(ord) > 1.7976931348623157e308
require:
  - {that: count > 0, else: '`self` must have at least one tensor'}
  - that: number(ord) == 1 or number(ord) == 2 or is_greatest
    lacks: true
    else: 'only the `ord` 1, 2 or infinity is supported, got {ord}'
outputs:
  out: T[] for i in count
reference: crate::reference::aten::optimizer::foreach_norm
cpu: crate::cpu::aten::optimizer::foreach_norm
aclnn:
  - name: aclnnForeachNorm
    header: aclnnop/aclnn_foreach_norm.h
    source: ops-nn/foreach/foreach_norm/op_host/foreach_norm_def.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    chips: [A2, A3, 950]
    params: {self: 'tensor[]', ord: scalar, out: 'tensor[]'}
    types: {T: [f32, f16, bf16]}
    reshapes: [out]
    require:
      # Their kernel takes any order but 1 as 2.
      - {that: not is_greatest, on: [A2, A3], unreliable: true, else: '`ord` must be 1 or 2'}
      - {that: count <= 256, unreliable: true, else: 'a list must have at most 256 tensors, got {count}'}
samples:
  sizes: [{count: 3, sizes: [2, 5]}, {count: 1, sizes: [37]}, {count: 2, sizes: [0, 4]}]
  vary: {ord: [2, 1]}
  refused: [{set: {ord: 3}, says: 'infinity is supported, got 3'}]
