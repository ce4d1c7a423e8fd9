format: 2
doc: A root of each value, held at or above `floor`.
types: {T: [i32, f16, bf16, f32]}
args:
  self: T[...]
keywords:
  degree: str = "square"
  floor: scalar?
require:
  - {that: 'degree in ["square", "cube"]', else: 'there is no {degree} root'}
outputs:
  out: {tolerance: {hardware: 1e-3}}
elementwise:
  function: crate::root
  promotion: int_to_float
  aclnn:
    custom_package: true
    strided: [out]
    types:
      T: {all: [i32, f16, f32], A2: [bf16]}
    params:
      degree: {is: int32, map: {square: 2, cube: 3}}
  forms:
    root: aclnnRoot
    root_: aclnnInplaceRoot
    _foreach_root: {lacks: [degree, floor], rust: roots, aclnn: {name: aclnnForeachRoot, chips: [A2]}}
samples:
  vary: {degree: [square, cube], floor: [none, 1.5]}
  fill: {self: 'integers(0, 99)'}
