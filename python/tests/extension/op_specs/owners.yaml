format: 2
name: owners
doc: Each position of `counts`, as many times as its count says.
args:
  counts: i64[N]
require:
  - {that: min(counts) >= 0, else: "`counts` must not be negative"}
outputs:
  owners: i64[sum(counts)]
reference: crate::reference::owners
samples:
  sizes: [{N: 4}]
  fill: {counts: 'integers(0, 3)'}
