format: 2
name: on_values
doc: Shows each function of a tensor's elements in the shape of an output.
args:
  table: i32[B, W]
  mask: u8[*rows{0..1}, M, N]
  bounds: int[] = [3, 3]
  lengths: int[] = [2, 3]
  block_size: int = 2
outputs:
  totals: u8[200 + sum(table), 9 + min(table), 9 + max(table)]
  order: u8[if sorted(table) then 1 else 0, count(table, 0, 2)]
  ranges: u8[if within(table, bounds) then 1 else 0, if within(table, bounds, -1) then 1 else 0]
  blocks: u8[if within(table, 3, lengths, block_size) then 1 else 0]
  triangle: u8[if upper_triangular(mask) then 1 else 0]
require:
  - {that: len(bounds) == W, else: "`bounds` must have {W} entries"}
reference: crate::reference::never_run
samples:
  sizes:
    - {B: 2, W: 2, rows: [], M: 3, N: 3}
    - {B: 1, W: 2, rows: [2], M: 2, N: 3, lengths: [4]}
  fill: {table: 'integers(-1, 3)', mask: upper_triangular()}
