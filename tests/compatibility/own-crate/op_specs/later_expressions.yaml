format: 2
name: later_expressions
doc: |
  As `expressions`, for what release 0.2.0 added. The rules hold for an f16 `x` of shape `[2, 3]`,
  the `table` 1, 2, 4 as one row, and a `mask` of `[2, 2]` that is set above its diagonal.
args:
  x: f16[*sizes]
  table: i32[1, N]
  mask: bool[2, 2]
keywords:
  ends: int[] = [2, 2, 5]
  by: scalar = 0.5
require:
  - {that: sum(ends) == 9 and min(ends) == 2 and max(ends) == 5 and sorted(ends), else: lists}
  - {that: 'span(ends, 0) == 2 and span(ends, 1) == 0 and span(ends, 2) == 3', else: spans}
  - {that: 'all(ends[i] > 1 for i in N) and any(ends[i] == 5 for i in N)', else: quantifiers}
  - {that: 'sum(i * ends[i] for i in N) == 12 and [i + 1 for i in N] == [1, 2, 3]', else: loops}
  - {that: 'ceil(number(by)) == 1 and dtype(by) == f32', else: scalars}
  - {that: 'distinct_axes([0, -1], 2) and not distinct_axes([1, -1], 2)', else: axes}
  - {that: 'broadcasts([3], sizes) and not broadcasts(sizes, [3])', else: shapes}
  - {that: dense_rows(x) and not transposed(x), else: layouts}
  - {that: 'can_cast(i32, f16) and not can_cast(f16, i32) and not is_complex(f32)', else: casts}
  - {that: 'cann_promote(f16, f32) == f32', else: promotion}
  - {that: 'count(table, 2, 4) == 1 and within(table, [2, 3, 5], -1)', else: elements}
  - {that: 'within(table, 3, [32], 16) and not within(table, 3, [33], 16)', else: block tables}
  - {that: upper_triangular(mask), else: masks}
outputs:
  out: f16[*sizes]
reference: crate::not_computed
