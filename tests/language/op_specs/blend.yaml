format: 1
name: blend
doc: |
  A weighted sum of a list of tensors. Prose stays prose: "quotes", */, <script>, [links] and

  ```
  panic!("this is no doctest");
  ```
args:
  parts: tensor[]
  weights: float[]
  offset: scalar = 0
keywords:
  type: str = "plain"
  gain: float = 1.0
  narrow: int = 0
  negated: bool[2] = [false, false]
  labels: int[]? = none
  result: dtype?
let:
  first: parts[0]
  R: result ?? result_type(first, offset)
require:
  - {that: len(weights) == len(parts), else: 'expected {len(parts)} "weights" \ got {weights}'}
  - {that: type == "plain" or type == "halved", else: 'unknown type {type}'}
outputs:
  out: R[*shape(first)]
reference: crate::blend
aclnn:
  - name: aclnnBlend
    custom_package: true
    params:
      parts: tensor[]
      narrow: int8
      gain: float
      weights: float[]
      offset: scalar
      type: str
      negated: bool[2]
      labels: int[]?
      count: uint64 = len(parts)
      rank: int32 = rank(first)
      result: dtype = R
      out: tensor
