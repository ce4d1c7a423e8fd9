format: 2
name: triu
doc: A copy with zeros in each matrix below the diagonal that starts at column `diagonal`.
types: {T: [floats, integers, bool, wide_unsigned, float8s, complex]}
args:
  self: {is: 'T[*sizes]', strided: true}
  diagonal: int = 0
require:
  - {that: len(sizes) >= 2, else: '`self` must have at least two axes, got {sizes}'}
outputs:
  out: {is: 'T[*sizes]', compare: exact, may_alias: [self]}
reference: crate::cpu::aten::movement::triu
aclnn:
  - name: aclnnTriu
    header: aclnnop/aclnn_triu.h
    source: ops-math/conversion/triu/op_api/aclnn_triu.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, diagonal: int64, out: tensor}
    types:
      self: {all: [floats, integers, bool, wide_unsigned], 950: [c64]}
    formats: same
    strided: [out]
    idle: numel(self) == 0
    require:
      - {that: dtype(out) == T, else: '`out` must have dtype {T}, got {dtype(out)}'}
      - {that: shape(out) == sizes, else: '`out` must have shape {sizes}, got {out}'}
samples:
  sizes: [{sizes: [2, 4, 6]}, {sizes: [7, 3]}]
  vary: {diagonal: [0, 2, -1, 9, -9]}
  refused: [{set: {sizes: [3]}, says: at least two axes}]
