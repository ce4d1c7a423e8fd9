format: 2
name: equal
doc: Whether `self` and `other` have one shape and equal values.
types:
  T: &any [floats, integers, bool, wide_unsigned, float8s]
  U: *any
args:
  self: T[*self_sizes]
  other: U[*other_sizes]
require:
  - {that: 'T == U or can_cast(T, promote(T, U))', else: '{T} and {U} have no common dtype'}
outputs:
  out: {is: '(bool)[1]', compare: exact}
reference: crate::reference::aten::comparison::equal
cpu: crate::cpu::aten::comparison::equal
aclnn:
  - name: aclnnEqual
    header: aclnnop/aclnn_equal.h
    source: ops-math/math/tensor_equal/op_api/aclnn_equal.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, other: tensor, out: tensor}
    types:
      T|U: [floats, integers, bool, wide_unsigned]
    strided: [out]
    require:
      - {that: 'can_cast(T, cann_promote(T, U))', else: '{T} and {U} have no common dtype'}
samples:
  sizes:
    - {self_sizes: [2], other_sizes: [2]}
    - {self_sizes: [3, 37], other_sizes: [3, 37]}
    - {self_sizes: [1], other_sizes: []}
    - {self_sizes: [0, 4], other_sizes: [0, 4]}
  fill: {self: 'integers(0, 1)', other: 'integers(0, 1)'}
