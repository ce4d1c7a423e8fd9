format: 2
name: linalg_vector_norm
rust: vector_norm
doc: >-
  The `ord`-norm over some axes, or over all. As in CANN, the norm of no elements is 0 for every `ord`, an `ord` of
  2^31 - 1 or more stands for infinity, and the elements need not be floats.
types: {T: [floats, integers, bool, float8s]}
args:
  self: T[*sizes]
  ord: scalar = 2
  dim: {is: 'int[]? = none', doc: 'The axes. None, or an empty list, means all.'}
  keepdim: bool = false
keywords:
  dtype: {is: dtype?, doc: 'That of the result. By default `f32`, unless the elements are floats.'}
let:
  axes: dim ?? []
  result: dtype ?? (if is_float(T) then T else f32)
require:
  - {that: 'distinct_axes(axes, rank(self))', else: '`dim` must name each axis once, got {axes}'}
  - {that: not is_complex(result), lacks: true, else: complex arithmetic is not emulated}
outputs:
  out: result[*reduce(sizes, axes, keepdim)]
reference: crate::reference::aten::reduction::vector_norm
cpu: crate::cpu::aten::reduction::vector_norm
aclnn:
  - name: aclnnLinalgVectorNorm
    header: aclnnop/aclnn_linalg_vector_norm.h
    source: ops-nn/norm/lp_norm_v2/op_api/aclnn_linalg_vector_norm.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, ord: scalar, dims: 'int[] = axes', keepdim: bool, dtype: dtype = result, out: tensor}
    types:
      self|out: {all: [floats, not f64], A2|A3 since 9.0: [f64, integers, bool], A2|A3 since 9.0 before 9.1: [complex]}
    strided: [out]
    let:
      order: number(ord)
    require:
      - {that: 'dtype in [T, f32]', on: [950, before 9.0], else: '`dtype` must be {T} or f32, got {dtype}'}
      - that: order == 0 or order == 1 or order == 2 or order == 3 or order >= 2147483647 or order <= -2147483647
        on: [A2 before 9.0, A3 before 9.0]
        else: '`ord` must be 0, 1, 2, 3 or infinite, got {ord}'
  - name: aclnnNorm
    header: aclnnop/aclnn_norm.h
    source: ops-nn/norm/lp_norm_v2/op_api/aclnn_norm.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, ord: scalar, dim: 'int[] = axes', keepdim: bool, out: tensor}
    types:
      self|out: {all: [floats, not f64], A2|A3 since 9.0: [f64, integers, bool, complex]}
    strided: [out]
samples:
  sizes:
    - {sizes: [3, 4, 37], dim: [-1]}
    - {sizes: [5, 3, 4], dim: [0, 2]}
    - {sizes: [6, 7], dim: none}
    - {sizes: [], dim: [0]}
    - {sizes: [0, 3], dim: [0]}
  vary: {ord: [2, 1, 0, 3, 0.5, -1, 2147483647, -2147483648], keepdim: [false, true], dtype: [none, f32, f64]}
  fill: {self: 'normal(0, 4)'}
  refused: [{set: {dim: [2, -1]}, says: each axis once}]
