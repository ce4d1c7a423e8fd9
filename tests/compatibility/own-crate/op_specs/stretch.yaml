name: stretch
overload: by_int
doc: Repeats each element.
args:
  x: f32[L]
  times: size
  dim: int? = none
keywords:
  length: size?
require:
  - {that: times > 0, else: '`times` must be above 0'}
outputs:
  out:
    is: f32[length ?? L * times]
    compare: exact
    repeats: {of: x, axis: dim, by: times, size: length}
reference: crate::stretch
derivative: own_ops_python:stretch
samples:
  sizes: [{L: 5, times: 3}]
