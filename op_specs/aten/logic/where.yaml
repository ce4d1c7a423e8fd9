format: 2
doc: '`self` where `condition` holds, and `other` elsewhere.'
types:
  C: [bool, u8]
  T: &any [floats, integers, bool, wide_unsigned, float8s]
  U: *any
args:
  condition: C[...]
  self: T[...]
  other: U[...]
let:
  promoted: if T == U then T else result_type(self, other)
outputs:
  out: {compare: exact}
elementwise:
  function: crate::reference::aten::logic::select
  cpu: crate::cpu::aten::logic::select
  aclnn:
    header: aclnnop/aclnn_s_where.h
    source: ops-math/math/select/op_api/aclnn_s_where.cpp
    library: math
    since: 8.1.RC1
    types:
      C: [bool, u8]
      T|U|out: [floats, integers, bool, wide_unsigned, complex]
    casts: {out: any}
    strided: [out]
    require:
      - that: T == U or not (T in [u16, u32, u64] or U in [u16, u32, u64])
        else: '{T} and {U} have no common dtype'
  forms:
    where.self: {rust: where, aclnn: aclnnSWhere}
samples:
  fill: {condition: 'integers(0, 1)'}
