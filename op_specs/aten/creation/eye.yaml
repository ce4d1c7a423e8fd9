format: 2
name: eye
overload: m
rust: eye
doc: A matrix of `n` rows and `m` columns, with ones on its diagonal and zeros elsewhere.
args: {n: int, m: int}
keywords: {dtype: dtype = f32}
require:
  - {that: n >= 0 and m >= 0, else: '`n` and `m` must not be negative, got {n} and {m}'}
outputs:
  out: {is: 'dtype[n, m]', compare: exact}
reference: crate::reference::aten::creation::eye
aclnn:
  - name: aclnnEye
    header: aclnnop/aclnn_eye.h
    source: ops-math/math/eye/op_api/aclnn_eye.cpp
    library: math
    since: 8.1.RC1
    params: {n: int64, m: int64, out: tensor}
    omits: [dtype]
    types: {out: [floats, not f64, integers, bool]}
    strided: [out]
    require:
      - {that: 'shape(out) == [n, m]', else: '`out` must have shape {[n, m]}, got {out}'}
samples:
  sizes: [{n: 4, m: 7}, {n: 5, m: 2}, {n: 0, m: 3}]
  vary: {dtype: [f32, f16, bf16, f64, i64, i8, bool]}
  refused: [{set: {m: -1}, says: not be negative}]
