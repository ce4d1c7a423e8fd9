format: 2
name: copy_
rust: copy_in_place
doc: |
  Overwrites `self` with `src`, which is broadcast and converted.

  NaN and infinities have no defined value as integers.
types:
  T: &any [floats, integers, bool, wide_unsigned, float8s, complex, int4]
  U: *any
args:
  self: mut T[*sizes]
  src: {is: 'U[*given to sizes]', strided: true}
outputs:
  self: {compare: exact, may_alias: [src]}
reference: crate::reference::aten::movement::copy_in_place
cpu: crate::cpu::aten::movement::copy_in_place
aclnn:
  - name: aclnnInplaceCopy
    header: aclnnop/aclnn_copy.h
    source: ops-math/conversion/view_copy/op_api/aclnn_copy.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, src: tensor}
    types: {self|src: [floats, integers, bool, wide_unsigned, float8s, complex]}
    strided: [self]
samples:
  sizes:
    - {sizes: [3, 37], given: [3, 37]}
    - {sizes: [2, 3, 4], given: [3, 1]}
    - {sizes: [], given: []}
  refused: [{set: {given: [2, 3, 37]}, says: must broadcast}]
