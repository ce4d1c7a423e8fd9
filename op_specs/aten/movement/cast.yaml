format: 2
name: to
overload: dtype
rust: cast
doc: |
  A copy in another dtype.

  NaN and infinities have no defined value as integers.
types: {T: [floats, integers, bool, wide_unsigned, float8s, complex, int4]}
args:
  self: {is: 'T[*sizes]', strided: true}
  dtype: dtype
outputs:
  out: {is: 'dtype[*sizes]', compare: exact}
reference: crate::reference::aten::movement::cast
cpu: crate::cpu::aten::movement::cast
aclnn:
  - name: aclnnCast
    header: aclnnop/aclnn_cast.h
    source: ops-math/math/cast/op_api/aclnn_cast.cpp
    library: math
    since: 8.1.RC1
    inherit: true
    params: {self: tensor, dtype: dtype, out: tensor}
    types:
      self: {all: &every_chip [floats, integers, bool, wide_unsigned, complex], 950: [float8s]}
      dtype: {all: *every_chip, 950: [float8s, int4]}
    strided: [out]
    require:
      - {that: dtype != int4 or contiguous(self), else: '`self` must be contiguous for a result of int4'}
samples:
  sizes: [{sizes: [3, 38]}, {sizes: []}, {sizes: [0, 2]}]
  vary: {dtype: [bf16, f16, f32, f64, i64, i32, i8, bool, c64]}
