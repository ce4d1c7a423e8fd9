format: 2
name: on_dtypes
doc: Shows each function of dtypes in an output.
types:
  A: [f32, bool, u8, i8, i64, f16, bf16, f64, c64]
  B: [bf16, bool, i8, i32, f16, f64, c128]
args:
  a: A[*first{0..1}]
  b: B[*second{0..1}]
  rest: B[*shapes[i]{0..1}] for i in n
  number: scalar = 1
  named: dtype = i16
keywords:
  more: B[1]? for i in n
  numbers: scalar[] = [1.5, 2.0]
outputs:
  own: dtype(a)[1]
  promoted: promote(A, named)[1]
  by_cann: cann_promote(A, B)[1]
  of_number: dtype(number)[1]
  of_bool: dtype(true)[1]
  casts: u8[if can_cast(A, B) then 1 else 0, if is_complex(A) then 1 else 0]
  of_two: result_type(a, b)[1]
  of_three: result_type(a, b, a)[1]
  of_list: result_type(rest)[1]
  with_argument: result_type(a, number)[1]
  of_numbers: dtype(numbers)[len(numbers)]
  with_numbers: result_type(a, numbers)[1]
  with_int: result_type(a, 1)[1]
  with_bool: result_type(a, true)[1]
  kinds: u8[if is_float(A) then 1 else 0, if is_integer(A) then 1 else 0, acl_code(B), if more then 1 else 0]
reference: crate::reference::never_run
samples:
  sizes:
    - {first: [2], second: [2], n: 2, shapes: [2]}
    - {first: [2], second: [], n: 1, shapes: []}
