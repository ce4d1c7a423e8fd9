format: 2
name: linspace
doc: '`steps` evenly spaced numbers, from `start` to `end`.'
args:
  start: scalar
  end: scalar
  steps: int
keywords: {dtype: dtype = f32}
require:
  - {that: steps >= 0, else: '`steps` must not be negative, got {steps}'}
  - {that: is_float(dtype) or is_integer(dtype), else: '`dtype` must be a float or an integer, got {dtype}'}
outputs:
  out: dtype[steps]
reference: crate::reference::aten::creation::linspace
aclnn:
  - name: aclnnLinspace
    header: aclnnop/aclnn_linspace.h
    source: ops-math/math/lin_space/op_api/aclnn_linspace.cpp
    library: math
    since: 8.1.RC1
    params: {start: scalar, end: scalar, steps: int64, out: tensor}
    omits: [dtype]
    types:
      out: {all: [floats, integers, not i64], since 9.0: [i64]}
    strided: [out]
    require:
      - {that: numel(out) == steps, else: '`out` must have {steps} elements, got {out}'}
samples:
  sizes:
    - {start: 1, end: 65, steps: 33}
    - {start: 7, end: 2, steps: 3}
    - {start: 4, end: 9, steps: 1}
    - {start: 0, end: 1, steps: 0}
  vary: {dtype: [f32, f16, bf16, f64, i32, i64, u8]}
  refused: [{set: {steps: -1}, says: not be negative}]
