format: 2
doc: Whether `self` equals `other`, or is finite and within `atol + rtol * abs(other)` of it.
types: {T: [floats, integers, bool, wide_unsigned, float8s]}
args:
  self: T[...]
  other: T[...]
  rtol: float = 1e-5
  atol: float = 1e-8
  equal_nan: bool = false
elementwise:
  function: crate::reference::aten::comparison::isclose
  cpu: crate::cpu::aten::comparison::isclose
  promotion: always_bool
  aclnn:
    header: aclnnop/aclnn_isclose.h
    source: ops-math/math/is_close/op_api/aclnn_isclose.cpp
    library: math
    since: 8.1.RC1
    types: {T: [floats, integers, bool]}
    strided: [out]
  forms:
    isclose: aclnnIsClose
samples:
  vary: {rtol: [1e-5, 0.4], atol: [1e-8, 1.1], equal_nan: [false, true]}
  fill: {self: 'integers(-1, 3)', other: 'integers(-1, 3)'}
