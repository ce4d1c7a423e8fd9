format: 2
name: mean
overload: dim
rust: mean
doc: The mean over some axes, or over all. CANN also takes integers, whose mean is rounded towards zero here.
types: {T: [floats, integers, float8s]}
args:
  self: T[*sizes]
  dim: {is: 'int[]?', doc: 'The axes. None, or an empty list, means all.'}
  keepdim: bool = false
keywords:
  dtype: {is: dtype?, doc: What the elements are converted to.}
let:
  axes: dim ?? []
  result: dtype ?? T
require:
  - {that: 'distinct_axes(axes, rank(self))', else: '`dim` must name each axis once, got {axes}'}
  - {that: not is_complex(result), lacks: true, else: complex arithmetic is not emulated}
  - {that: 'can_cast(T, result)', else: '`dtype` is {result}, and cannot hold a mean of {T}'}
outputs:
  out: result[*reduce(sizes, axes, keepdim)]
reference: crate::reference::aten::reduction::mean
cpu: crate::cpu::aten::reduction::mean
aclnn:
  - name: aclnnMean
    header: aclnnop/aclnn_mean.h
    source: ops-math/math/reduce_mean/op_api/aclnn_mean.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, dim: 'int[] = axes', keepdim: bool, dtype: dtype = result, out: tensor}
    types: {self|dtype|out: [floats, integers, complex]}
    casts: [out]
    reshapes: [out]
    strided: [out]
samples:
  sizes:
    - {sizes: [3, 4, 37], dim: [-1]}
    - {sizes: [5, 3, 4], dim: [0, 2]}
    - {sizes: [6, 7], dim: none}
    - {sizes: [], dim: [0]}
    - {sizes: [0, 3], dim: [0]}
  vary: {keepdim: [false, true], dtype: [none, f32, f64]}
  fill: {self: 'normal(3, 4)'}
  refused: [{set: {dim: [2, -1]}, says: each axis once}]
