format: 2
name: sum
overload: dim_IntList
rust: sum
doc: The sum over some axes, or over all.
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args:
  self: T[*sizes]
  dim: {is: 'int[]?', doc: 'The axes. None, or an empty list, means all.'}
  keepdim: bool = false
keywords:
  dtype: {is: dtype?, doc: 'What the elements are converted to. By default `i64`, unless they are floats.'}
let:
  axes: dim ?? []
  reduced: reduce(sizes, axes, keepdim)
  result: dtype ?? (if is_float(T) then T else i64)
require:
  - {that: 'distinct_axes(axes, rank(self))', else: '`dim` must name each axis once, got {axes}'}
  - {that: not is_complex(result), lacks: true, else: complex arithmetic is not emulated}
outputs:
  out: result[*reduced]
reference: crate::reference::aten::reduction::sum
cpu: crate::cpu::aten::reduction::sum
aclnn:
  - name: aclnnReduceSum
    header: aclnnop/aclnn_reduce_sum.h
    source: ops-math/math/reduce_sum/op_api/aclnn_reduce_sum.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    params:
      self: tensor
      dims: int[] = axes
      keepdim: bool
      dtype: dtype = result
      out: tensor
    types: {self|dtype: [floats, integers, bool, complex]}
    reshapes: {out: any}
    strided: [out]
    require:
      - that: numel(self) == 0 or numel(out) == 1 or shape(out) == reduced
        else: '`out` must have shape {reduced}, got {out}'
samples:
  sizes:
    - {sizes: [3, 4, 37], dim: [-1]}
    - {sizes: [5, 3, 4], dim: [0, 2]}
    - {sizes: [6, 7], dim: none}
    - {sizes: [], dim: [0]}
    - {sizes: [0, 3], dim: [0]}
  vary: {keepdim: [false, true], dtype: [none, f32, f64]}
  refused: [{set: {dim: [2, -1]}, says: each axis once}]
