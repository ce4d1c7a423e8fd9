format: 1
name: npu_weigh_columns
rust: weigh
doc: Multiplies each row by `weight` and by `gain`.
types:
  T: [f16, bf16, f32]
  W: [T, f32]
args:
  x: T[*rows{1..2}, D]
  weight: {is: 'W[D] | [1, D]', doc: One for each column.}
keywords:
  gain: float = 1.0
  save: {is: bool = false, doc: Saves what the backward needs.}
  bias: T[D]?
  offset: tensor?
lacks: [offset]
let:
  count: prod(rows) * D
require:
  - {that: D > 0, else: 'expected columns, got {x}'}
  - {that: gain != 0, else: '`gain` must not be {gain}'}
  - {that: not bias, else: no `bias` yet}
outputs:
  y:
    is: T[*rows, D]
    doc: The product.
    compare: float
    tolerance: {cpu: 1e-5, hardware: 1e-2, floor: row}
  saved: {is: 'f32[count]', when: save, else: none, compare: opaque, per: rows}
split: [{rows: not save}]
reference: crate::weigh
cpu: crate::weigh
backward:
  op: npu_weigh_backward
  saving: {save: true}
  args: {grad: grad(y), inputs: saved}
  gives: {x: grad_x, weight: grad_weight}
aclnn:
  - name: aclnnOwnWeigh
    header: aclnn_own_weigh.h
    custom_package: true
    chips: [A2, A3, 950, 310P, 310B, 910]
    refuses_empty: [A2]
    when: D < 65536
    types:
      T: {all: [f16, bf16], 950: [f32]}
      W: [T, f32]
    params:
      x: T[*rows{1..2}, D]
      columns: W[D] = view(weight, [D])
      offset: tensor? = none
      gain: double
      save: bool
      mode: int64 = 0
      out: T[*rows, D] = y
      saved: {is: 'f32[size]?', when: save, else: any}
    let:
      size: prod(rows) * D
    require:
      - {that: D <= 64, on: [A2, A3], status: 561002, else: 'at most 64 columns, got {D}'}
samples:
  sizes:
    - {rows: [3], D: 8}
    - {rows: [2, 3], D: 5}
    - {rows: [0], D: 8}
  vary:
    gain: [1, -0.5]
  fill:
    x: normal(0, 2)
    weight: uniform(0.5, 2)
  refused:
    - {set: {gain: 0}, says: must not be 0}
    - {give: [bias], says: no `bias` yet}
