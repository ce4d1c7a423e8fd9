name: expressions
doc: |
  Each rule states what some expressions mean. They hold for an f16 `x` of shape `[2, 3]`, the
  `counts` 1, 2 and 4, and both of those as `parts`.
functions:
  weighted: {rust: crate::weighted, takes: [values, int], gives: int}
  reversed: {rust: crate::reversed, takes: ['int[]'], gives: 'int[]'}
  halved: {rust: crate::halved, takes: [float, bool], gives: float}
  is_even: {rust: crate::is_even, takes: [int], gives: bool}
args:
  x: f16[*sizes]
  counts: i32[N]
  parts: tensor[]
keywords:
  absent: f32[*gone, G]?
  nothing: int? = none
  seven: int? = 7
  two: int = 2
  by: scalar = 0.5
  word: str = "text"
  flags: bool[] = [true, false]
  factors: float[] = [0.25]
let:
  list: "[1, *sizes, 4]"
require:
  - {that: N + two * 4 - 1 == 10 and (N + two) * 4 == 20 and -N == 0 - 3, else: arithmetic}
  - {that: 7 / two == 3 and -7 / two == -4 and 7 % two == 1, else: division}
  - {that: N != 2 and N < 4 and N <= 3 and N > 2 and N >= 3, else: comparisons}
  - {that: 'N in [3, 5] and not (two in [3, 5]) and dtype(x) in [f16, int4]', else: membership}
  - {that: 'flags[1] or flags[0] and true and not false', else: logic}
  - {that: (if N == 3 then 1 else 2) == 1 and (if N == 4 then 1 else 2) == 2, else: choice}
  - {that: 'word == "text" and factors[0] == 2.5e-1', else: literals}
  - {that: seven and not nothing and not absent and G == 0 and len(gone) == 0, else: presence}
  - {that: '(nothing ?? 5) == 5 and (seven ?? 5) == 7', else: defaults}
  - {that: 'list[-1] == 4 and list[1:] == [2, 3, 4] and list[:2] == [1, 2]', else: indexing}
  - {that: len(list) == 4 and len(flags) == 2 and len(factors) == 1 and len(parts) == 2, else: lengths}
  - {that: 'prod(list) == 24 and ones(two) == [1, 1] and range(N) == [0, 1, 2]', else: lists}
  - {that: 'min(N, two) == 2 and max(N, two) == 3 and wrap(-1, N) == 2', else: integers}
  - {that: 'sqrt(factors[0]) == 0.5 and single(1e-50) == 0 and single(0.5) == 0.5', else: floats}
  - {that: 'rank(x) == 2 and shape(x) == [2, 3] and numel(parts[0]) == 6 and contiguous(x)', else: tensors}
  - {that: 'broadcast(sizes, [5, 1, 1]) == [5, 2, 3] and replace(sizes, -1, 9) == [2, 9]', else: shapes}
  - {that: 'reduce(sizes, [0], true) == [1, 3] and reduce(sizes, [0], false) == [3]', else: reduction}
  - {that: 'promote(dtype(x), bf16) == f32 and acl_code(dtype(x)) == 1', else: dtypes}
  - {that: is_float(dtype(x)) and is_integer(dtype(counts)) and not is_float(i8), else: kinds}
  - {that: 'result_type(x, counts) == f16 and result_type(counts, by) == f32', else: result types}
  - {that: 'result_type(counts, counts, x) == f16 and result_type(parts) == f16', else: more result types}
  - {that: sum(counts) == 7 and min(counts) == 1 and max(counts) == 4 and sorted(counts), else: elements}
  - {that: 'weighted(counts, two) == 14 and halved(3.0, true) == 1.5 and is_even(two)', else: functions}
outputs:
  out: f16[*reversed(sizes)]
reference: crate::not_computed
