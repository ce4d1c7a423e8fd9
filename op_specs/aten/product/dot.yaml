format: 2
name: dot
doc: The sum of the products of two vectors' elements.
types: {T: [floats, integers]}
args:
  self: T[K]
  tensor: T[K]
outputs:
  out: T[]
reference: crate::reference::aten::product::dot
cpu: crate::cpu::aten::product::dot
aclnn:
  - name: aclnnDot
    header: aclnnop/aclnn_dot.h
    source: ops-math/math/dot/op_api/aclnn_dot.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, tensor: tensor, out: tensor}
    types: {self: [floats, not f64, i32, i8, u8]}
    strided: [out]
samples:
  sizes: [{K: 37}, {K: 0}]
  fill: {self: 'normal(2, 2)', tensor: 'normal(2, 2)'}
