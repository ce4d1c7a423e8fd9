format: 2
name: nonzero
doc: A row for each element that is not zero, with its index along each axis.
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args:
  self: T[*sizes]
keywords:
  as_tuple: {is: bool = false, doc: 'A row for each axis instead. Only C has that form; transpose the result.'}
require:
  - {that: not as_tuple, lacks: true, else: '`as_tuple` is not supported; transpose the result'}
outputs:
  out: {is: 'i64[prod(sizes), len(sizes)]', bounded: true, compare: exact}
reference: crate::cpu::aten::gather::nonzero
# Neither function looks at the shape of `out`, which needs room only for what is found.
aclnn:
  - name: aclnnNonzero
    header: aclnnop/aclnn_nonzero.h
    source: ops-nn/index/non_zero/op_api/aclnn_nonzero.cpp
    library: nn
    since: 8.1.RC1
    when: not as_tuple
    params: &params {self: tensor, out: 'i64[*room]'}
    types:
      self: {all: [floats, integers, bool], 950: [wide_unsigned]}
  - name: aclnnNonzeroV2
    header: aclnnop/aclnn_nonzero_v2.h
    source: ops-nn/index/non_zero/op_api/aclnn_nonzero_v2.cpp
    library: nn
    since: 8.1.RC1
    when: as_tuple
    params: *params
    types: {self: [floats, integers, bool, wide_unsigned]}
samples:
  sizes: [{sizes: [3, 4, 5]}, {sizes: [9]}, {sizes: []}, {sizes: [0, 2]}]
  fill: {self: 'integers(0, 2)'}
  refused: [{set: {as_tuple: true}, says: is not supported}]
