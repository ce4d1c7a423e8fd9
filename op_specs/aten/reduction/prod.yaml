format: 2
name: prod
overload: dim_int
rust: prod
doc: The product along one axis, or of all elements.
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args:
  self: T[*sizes]
  dim: {is: int?, doc: None means all.}
  keepdim: bool = false
keywords:
  dtype: {is: dtype?, doc: 'What the elements are converted to. By default `i64`, unless they are floats.'}
let:
  axes: if dim then [dim ?? 0] else []
  result: dtype ?? (if is_float(T) then T else i64)
require:
  - {that: dim or not keepdim, else: '`keepdim` needs a `dim`'}
  - {that: not is_complex(result), lacks: true, else: complex arithmetic is not emulated}
outputs:
  out: result[*reduce(sizes, axes, keepdim)]
reference: crate::reference::aten::reduction::prod
cpu: crate::cpu::aten::reduction::prod
aclnn:
  - name: aclnnProd
    header: aclnnop/aclnn_prod.h
    source: ops-math/math/reduce_prod/op_api/aclnn_prod.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    when: not dim and not keepdim
    params: {self: tensor, dtype: dtype = result, out: tensor}
    types: &limits {self: [floats, integers, bool, complex]}
    reshapes: [out]
    strided: [out]
  - name: aclnnProdDim
    header: aclnnop/aclnn_prod.h
    source: ops-math/math/reduce_prod/op_api/aclnn_prod.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, dim: 'int64 = dim ?? 0', keepdim: bool, dtype: dtype = result, out: tensor}
    types: *limits
    reshapes: [out]
    strided: [out]
    require:
      - {that: rank(self) > 0 or dim == 0, on: [before 9.0], else: '`dim` must be 0 where `self` has no axes'}
samples:
  sizes:
    - {sizes: [3, 4, 9], dim: -1}
    - {sizes: [5, 3, 4], dim: 0}
    - {sizes: [2, 3], dim: none}
    - {sizes: [], dim: 0}
    - {sizes: [0, 3], dim: 0}
  vary: {keepdim: [false, true], dtype: [none, f32, f64]}
  fill: {self: 'normal(1, 1)'}
  refused: [{set: {dim: 3}, says: out of range}]
