format: 2
name: histc
doc: >-
  How many elements fall in each of `bins` equal parts of the range from `min` to `max`. As in CANN, those two are
  converted to the elements' dtype. If they are equal, the range is that of the finite elements.
types: {T: [floats, integers]}
args:
  self: T[*sizes]
  bins: int = 100
  min: scalar = 0
  max: scalar = 0
keywords:
  dtype: {is: dtype?, doc: 'That of the counts. By default the elements''.'}
let:
  width: number(max) - number(min)
  result: dtype ?? T
require:
  - {that: bins > 0, else: '`bins` must be above 0, got {bins}'}
  - that: number(min) == number(max) or (width > 0 and width <= 1e308)
    else: 'the range from {min} to {max} must be finite, and must not fall'
  - {that: 'can_cast(result, T)', else: 'the counts of {T} cannot be {result}'}
outputs:
  out: {is: 'result[bins]', compare: exact}
reference: crate::reference::aten::statistics::histc
aclnn:
  - name: aclnnHistc
    header: aclnnop/aclnn_histc.h
    source: ops-math/math/histogram_v2/op_api/aclnn_histc.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, bins: int64, min: scalar, max: scalar, out: tensor}
    types: {self|out: [f32, f16, integers]}
    strided: [out]
samples:
  sizes:
    - {sizes: [3, 37], bins: 8, min: 1, max: 9}
    - {sizes: [40], bins: 4, min: 0, max: 0}
    - {sizes: [], bins: 3, min: 0, max: 0}
    - {sizes: [0], bins: 2, min: 0, max: 1}
  vary: {dtype: [none, i32]}
  fill: {self: 'normal(5, 3)'}
  refused: [{set: {bins: 0}, says: above 0}, {set: {min: 10}, says: must not fall}]
