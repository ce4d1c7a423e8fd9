format: 2
name: long_lists
doc: Gives `ends` with a 0 in front. Its rules compute lists that are longer than any shape.
functions:
  reversed: {rust: crate::reversed, takes: ['int[]'], gives: 'int[]'}
args:
  x: f32[1]
  ends: int[]
  prime: int = 2
  rank: int = 1
  others: int[]? = none
let:
  bounds: '[0, *ends]'
  Any: 'if prime > 2 then reversed(bounds)[1:] else (others ?? ones(len(ends)))'
  Between: 5000000000
require:
  - {that: 'prime in [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31]', else: '{prime} is no small prime'}
  - {that: 'prime - 1 in [*range(20), Between, 30]', else: '{prime} is not among {[*range(10), prime]}'}
  - {that: 'sorted(bounds) and replace(bounds, 0, -1) != bounds', else: '{bounds} must rise'}
  - {that: 'len(Any) == len(ends)', else: '`others` must be as long as `ends`, got {Any}'}
outputs:
  y: i64[len(bounds), *ones(rank - 1)]
  total: int = sum(Any)
reference: crate::features::long_lists
aclnn:
  - name: aclnnLongLists
    custom_package: true
    omits: [prime, rank, others]
    params:
      x: tensor
      ends: int[]
      starts: int[] = bounds[:-1]
      y: tensor
    require:
      - {that: 'starts == [0, *ends[:-1]]', else: '`starts` must follow from `ends`'}
