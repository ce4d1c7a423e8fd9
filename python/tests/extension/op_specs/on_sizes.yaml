format: 2
name: on_sizes
doc: Shows each function of sizes and numbers in the shape of an output.
args:
  x: f32[*sizes{0..4}]
  y: f32[*others{0..4}]
  axes: int[] = [0]
  keep: bool = false
  axis: int = 0
  numbers: int[] = [1, 2]
  real: float = 2.0
  divisor: float = 0.5
outputs:
  measures: u8[rank(x), numel(x), prod(others), len(numbers), wrap(axis, rank(x))]
  strides: u8[if contiguous(x) then 1 else 0, if transposed(x) then 1 else 0, if dense_rows(x) then 1 else 0]
  tiles: u8[if tiled(x) then 1 else 0]
  extremes: u8[max(axis, 0), 20 + min(axis, 1), 20 + min(numbers), 20 + max(numbers)]
  order: u8[50 + sum(numbers), if sorted(numbers) then 1 else 0]
  spans: u8[if len(numbers) > 2 then 50 + span(numbers, axis) else 0]
  division: u8[20 + axis / 2, 2 + axis % -2, len(numbers[axis:]), len(numbers[:axis])]
  loops: >-
    u8[sum(numbers[i] * numbers[i] for i in len(numbers)),
    if all(numbers[i] > 0 for i in len(numbers)) then 1 else 0,
    if any(numbers[i] == axis for i in len(numbers)) then 1 else 0]
  rounded: u8[if real > -9 and real < 9 then 20 + ceil(real) else 0, 20 + ceil(number(len(axes))), if distinct_axes([0, axis], 2) then 1 else 0]
  listed: 'u8[*[max(numbers[i], i) for i in min(len(numbers), 4)], max([i * i for i in axis])]'
  counted: u8[*ones(axis), *range(rank(y))]
  broadcast: {is: 'u8[*broadcast(shape(x), others)]', when: not keep, else: none}
  expands: u8[if broadcasts(others, sizes) then 1 else 0]
  reduced: {is: 'u8[*reduce(sizes, axes, keep)]', when: axis in numbers or keep, else: [0]}
  replaced: u8[*replace(sizes, axis, 7)]
  floats: >-
    u8[if sqrt(real) > 1.25 then 1 else 0, if single(real) == real then 1 else 0,
    if real / divisor > 3 then 1 else 0]
reference: crate::reference::never_run
samples:
  sizes:
    - {sizes: [2, 3], others: [3]}
    - {sizes: [4, 1, 2], others: [3, 1], axis: -2, axes: [0, -1], numbers: [3, -2, 0]}
    - {sizes: [], others: [2], axes: [], numbers: []}
  vary: {keep: [false, true], real: [2.0, 0.1, -0.75], divisor: [0.5, 0.0]}
