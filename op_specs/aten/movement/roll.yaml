format: 2
name: roll
doc: Shifts along each of `dims`; what leaves at the end comes back at the start. Without `dims` it shifts the flattened tensor.
types: {T: [floats, integers, bool, wide_unsigned, float8s, complex]}
args:
  self: T[*sizes]
  shifts: int[]
  dims: int[] = []
require:
  - &one_for_each
    that: len(shifts) == max(len(dims), 1)
    else: '`shifts` must have {max(len(dims), 1)} entries, got {shifts}'
  - that: all(dims[i] >= -len(sizes) and dims[i] < len(sizes) for i in len(dims))
    else: '`dims` are out of range for rank {len(sizes)}, got {dims}'
outputs:
  out: {is: 'T[*sizes]', compare: exact}
reference: crate::cpu::aten::movement::roll
aclnn:
  - name: aclnnRoll
    header: aclnnop/aclnn_roll.h
    source: ops-math/conversion/roll/op_api/aclnn_roll.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, shifts: 'int[]', dims: 'int[]', out: tensor}
    types:
      self: {all: [floats, not f64, integers, not i16, u32, bool], since 9.1: [i16], 950 since 9.2: [c64]}
    strided: [out]
    idle: numel(self) == 0
    require:
      - *one_for_each
      - {that: dtype(out) == T, else: '`out` must have dtype {T}, got {dtype(out)}'}
      - {that: shape(out) == sizes, else: '`out` must have shape {sizes}, got {out}'}
samples:
  sizes:
    - {sizes: [3, 4, 5], shifts: [1, -7], dims: [0, -1]}
    - {sizes: [5, 3], shifts: [2, 1], dims: [0, 0]}
    - {sizes: [4, 6], shifts: [5]}
    - {sizes: [], shifts: [1]}
  refused: [{set: {shifts: [1]}, says: must have 2 entries}, {set: {dims: [0, 3]}, says: out of range}]
