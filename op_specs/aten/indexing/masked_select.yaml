format: 2
name: masked_select
doc: The elements of `self` where `mask` is set. The two are broadcast together.
types:
  T: [floats, integers, bool, wide_unsigned, float8s, complex]
  M: [bool, u8]
args:
  self: {is: 'T[*sizes]', strided: true}
  mask: M[*flags]
outputs:
  out: {is: 'T[prod(broadcast(sizes, flags))]', bounded: true, compare: exact}
reference: crate::cpu::aten::gather::masked_select
aclnn:
  - name: aclnnMaskedSelect
    header: aclnnop/aclnn_masked_select.h
    source: ops-math/conversion/masked_select_v3/op_api/aclnn_masked_select.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, mask: tensor, out: tensor}
    types:
      self|out: {all: [floats, integers, bool], 950: [wide_unsigned]}
    casts: {out: any}
samples:
  sizes: [{sizes: [3, 11], flags: [3, 11]}, {sizes: [4, 1], flags: [2, 1, 3]}, {sizes: [], flags: []}]
  fill: {mask: 'integers(0, 1)'}
  refused: [{set: {flags: [2]}, says: do not broadcast}]
