format: 2
name: arange
overload: start_step
rust: arange
doc: The numbers from `start` up to, but not including, `end`, in steps of `step`.
args:
  start: scalar
  end: scalar
  step: scalar = 1
keywords:
  dtype: {is: dtype?, doc: 'By default `i64`, or `f32` if one of the numbers is a float.'}
let:
  whole: not (is_float(dtype(start)) or is_float(dtype(end)) or is_float(dtype(step)))
  result: dtype ?? (if whole then i64 else f32)
  length: &length ceil((number(end) - number(start)) / number(step))
require:
  - &leads
    that: number(step) > 0 and number(end) >= number(start) or number(step) < 0 and number(end) <= number(start)
    else: 'a `step` of {step} does not lead from {start} to {end}'
  - {that: is_float(result) or is_integer(result), else: '`dtype` must be a float or an integer, got {result}'}
  - {that: whole or is_float(result), else: '`start`, `end` and `step` must be whole for a result of {result}'}
  # The length is worked out in f64.
  - that: not whole or number(start) * number(start) + number(end) * number(end) < 8e31
    lacks: true
    else: 'whole bounds near or above 2^53 are not supported, got {start} and {end}'
outputs:
  out: result[length]
reference: crate::reference::aten::creation::arange
aclnn:
  - name: aclnnArange
    header: aclnnop/aclnn_arange.h
    source: ops-math/math/range/op_api/aclnn_arange.cpp
    library: math
    since: 8.1.RC1
    params: {start: scalar, end: scalar, step: scalar, out: tensor}
    omits: [dtype]
    types: {out: [floats, i32, i64]}
    strided: [out]
    let:
      length: *length
    require:
      - *leads
      # Callers work the length out in different precisions.
      - that: numel(out) >= length - 1 and numel(out) <= length + 1
        unreliable: true
        else: '`out` must have {length} elements, got {out}'
samples:
  sizes:
    - {start: 3, end: 40, step: 2}
    - {start: 1.5, end: -2, step: -0.25}
    - {start: 2, end: 2}
  vary: {dtype: [none, f32, f16, bf16, f64, i32, u8]}
  refused:
    - {set: {step: -1}, says: does not lead}
    - {set: {start: 9007199254740993, end: 9007199254740997}, says: 2^53 are not supported}
