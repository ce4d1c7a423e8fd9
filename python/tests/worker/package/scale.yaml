format: 2
name: scale
doc: Multiplies by a sum of more numbers of each class than either C ABI has registers for.
args:
  x: f32[N]
  a: int = -3
  b: float = 0.5
  c: int = -70000
  d: float = 0.125
  e: bool = true
  f: float = -1.5
  g: int = -1099511627776
  h: float = 2.25
  i: int = -128
  j: float = 7.0
  k: int = 1099511697776
  l: float = 2.5
  m: float = -8.25
  n: float = 0.75
  o: float = 11.0
  text: str = "four"
outputs: {y: 'f32[N]'}
reference: x * (a + 2 * b + c + 3 * d + 4 * e + 5 * f + g + 6 * h + i + 7 * j + k + 8 * l + 9 * m + 10 * n + 11 * o + len(text))
aclnn:
  - name: aclnnScale
    custom_package: true
    inherit: true
    params: {x: tensor, a: int8, b: float, c: int32, d: double, e: bool, f: float, g: int64, h: double, i: int8,
             j: double, k: uint64, l: float, m: double, n: float, o: double, text: str, y: tensor}
samples:
  sizes: [{N: 5}]
  vary: {e: [true, false]}
