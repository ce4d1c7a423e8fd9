name: every_type
doc: Has each kind of argument, output and C parameter that the other specs lack.
types:
  Any: [bool, u8, i8, i16, u16, i32, u32, i64, u64, f16, bf16, f32, f64, int4, f8e4m3, f8e5m2, c64, c128]
args:
  x: Any[M, N]
  parts: tensor[]
  mask: (bool)[2]
  by: scalar = 1
keywords:
  type: str = "plain"
  result: dtype = f32
  axes: int[] = [0]
  factors: float[] = [0.5]
  flags: bool[] = [true]
  pair: bool[2]?
  buffer: {is: 'f32[2 * M]?', per: M}
  narrow: int = 0
  gain: float = 1e-6
let:
  R: result
outputs:
  codes: {is: 'i8[M, N]', when: narrow == 0, else: [], compare: quantised}
  scales: {is: 'f32[M]', when: narrow == 0, else: [0], compare: scale}
  steps:
    is: R[4, M]
    unwritten: [{on: [A2, A3], from: 1, step: 2}]
reference: crate::not_computed
cpu: {function: crate::not_computed, transposed: [x]}
aclnn:
  - name: aclnnOwnEveryType
    since: 8.1.RC1
    library: nn
    params:
      x: 'f32[M, N]'
      parts: tensor[]
      mask: tensor
      by: scalar
      type: str
      result: dtype
      axes: int[]
      factors: float[]
      flags: bool[]
      pair: bool[2]?
      buffer: tensor?
      narrow: int8
      gain: float
      rank: int32 = rank(x)
      count: uint64 = len(parts)
      codes: {is: 'i8[M, N]', when: narrow == 0, else: '[] | [1]'}
      scales: tensor
      steps: tensor
