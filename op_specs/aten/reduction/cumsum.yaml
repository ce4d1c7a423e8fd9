format: 2
name: cumsum
doc: The running sums along an axis.
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args:
  self: T[*sizes]
  dim: int
keywords:
  dtype: {is: dtype?, doc: 'What the elements are converted to. By default `i64`, unless they are floats.'}
let:
  axis: wrap(dim, rank(self))
  result: dtype ?? (if is_float(T) then T else i64)
require:
  - {that: not is_complex(result), lacks: true, else: complex arithmetic is not emulated}
outputs:
  out: result[*sizes]
reference: crate::reference::aten::reduction::cumsum
cpu: crate::cpu::aten::reduction::cumsum
aclnn:
  - name: aclnnCumsum
    header: aclnnop/aclnn_cumsum.h
    source: ops-math/math/cumsum/op_api/aclnn_cumsum.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, dim: int64, dtype: dtype = result, out: tensor}
    types: {self: [floats, integers, bool, wide_unsigned, float8s, complex], dtype: [floats, integers, complex]}
    strided: [out]
samples:
  sizes:
    - {sizes: [3, 4, 37], dim: -1}
    - {sizes: [5, 6, 4], dim: 1}
    - {sizes: [], dim: 0}
    - {sizes: [0, 3], dim: 1}
  vary: {dtype: [none, f32, bf16]}
  refused: [{set: {dim: 3}, says: out of range}]
