format: 2
name: take_rows
doc: The rows of `table` that the first `used` indices name. An index of -1 gives the table's strides.
args:
  table: {is: 'f32[R, 2]', strided: true}
  indices: i64[N, 1]
  used: int
require:
  - {that: used >= 0 and used <= N, else: '`used` must be from 0 to {N}, got {used}'}
  - {that: 'within(indices, [R], -1)', else: 'each index must be -1 or below {R}'}
outputs:
  rows: {is: 'f32[N, 2]', written: used}
reference: crate::features::take_rows
aclnn:
  - name: aclnnTakeRows
    custom_package: true
    inherit: true
    params: {table: tensor, indices: tensor, used: int64, rows: tensor}
