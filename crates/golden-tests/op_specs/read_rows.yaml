format: 2
name: read_rows
doc: The rows of a cache, which lie in order or in the pages that a table names, with offsets added.
args:
  cache: f32[S, D] if layout == "dense" | [P, R, D]
keywords:
  layout: str = "dense"
  table: i32[U] if layout != "dense"?
  first: f32[D]?
  second: f32[D]?
  third: f32[D]?
  fourth: f32[D]?
require:
  - {that: 'layout in ["dense", "paged"]', else: 'there is no layout {layout}'}
  - {that: layout == "dense" or table, else: a paged cache needs `table`}
  - {that: not table or min(table) >= 0 and max(table) < P, else: '`table` names a page that is not there'}
outputs:
  rows: f32[S, D] if layout == "dense" | [U * R, D]
reference: crate::read_rows
aclnn:
  - name: aclnnReadRows
    custom_package: true
    inherit: true
    params:
      cache: tensor
      layout: str
      table: tensor?
      first: tensor?
      second: tensor?
      third: tensor?
      fourth: tensor?
      rows: tensor
    require:
      - {that: not table, on: [A3], else: the cache must be dense}
samples:
  modes:
    dense:
      set: {layout: dense, fourth: false}
      sizes: [{S: 3, D: 4}]
    paged:
      set: {layout: paged, table: true}
      sizes: [{P: 5, R: 2, U: 3, D: 4}]
  fill: {table: distinct(P)}
  refused:
    - {mode: paged, set: {table: false}, says: needs `table`}
    - {mode: paged, set: {layout: none}, says: there is no layout none}
