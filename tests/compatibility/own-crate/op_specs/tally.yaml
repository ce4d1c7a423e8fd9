name: tally_
rust: tally
doc: Writes each count into its slot, in place.
args:
  totals: mut i32[N]
  slots: i64[*rows{len([0])}, 1]
  counts: i32[*rows]
  ends: i64[3]
require:
  - {that: 'within(slots, [N])', else: a slot is out of range}
  - {that: sorted(ends), else: '`ends` must rise'}
outputs:
  totals: {doc: The same tensor., compare: exact}
reference: crate::tally
samples:
  sizes: [{N: 9, rows: [4]}]
  fill:
    slots: positions([N])
    counts: integers(1, 9)
    ends: ends(N)
