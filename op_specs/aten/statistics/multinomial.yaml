format: 2
name: multinomial
doc: >-
  Draws indices from each row of weights. The draws depend on `seed` and `offset` alone, and a chip draws others than
  the host. As CANN does not check the weights, one that is negative or NaN counts as 0.
types: {T: [floats]}
args:
  self: T[*rows{0..1}, C]
  num_samples: int
  replacement: {is: bool, doc: Whether an index may be drawn again.}
  seed: int
  offset: int
require:
  - {that: num_samples > 0, else: '`num_samples` must be above 0, got {num_samples}'}
  - that: if replacement then C > 0 else num_samples <= C
    else: '{num_samples} cannot be drawn from {C} weights'
outputs:
  out: {is: 'i64[*rows, num_samples]', compare: opaque}
reference: crate::reference::aten::statistics::multinomial
aclnn:
  - name: aclnnMultinomial
    header: aclnnop/aclnn_multinomial.h
    source: ops-math/random/stateless_sample_multinomial/op_api/aclnn_multinomial.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, num_samples: int64, replacement: bool, seed: int64, offset: int64, out: tensor}
    types: {self: [floats]}
    strided: [out]
    idle: C == 0 and replacement and num_samples > 0 and dtype(out) == i64 and shape(out) == [*rows, num_samples]
    require:
      - {that: C <= 16777216, else: 'a row must have at most 2^24 weights, got {C}'}
samples:
  sizes:
    - {rows: [3], C: 11, num_samples: 4, seed: 7, offset: 12}
    - {rows: [], C: 5, num_samples: 5, seed: 1, offset: 0}
  vary: {replacement: [false, true]}
  fill: {self: 'uniform(0.1, 2)'}
  refused: [{set: {num_samples: 12, replacement: false}, says: cannot be drawn}]
