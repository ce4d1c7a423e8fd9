format: 2
name: row_sums
doc: The sum of each row, and how many elements there were. The sums of higher powers came later.
args:
  x: f32[M, K]
  powers: int = 1
outputs:
  sums: f32[M]
  squares: {is: 'f32[M]', when: powers >= 2, else: none, added: true}
  cubes: {is: 'f32[M]', when: powers >= 3, else: none, added: true}
  count: {is: int = M * K, doc: The number of elements.}
split: [M]
reference: crate::reference::row_sums
composed: crate::composed::row_sums
derivative: extension_derivatives:row_sums
samples:
  sizes: [{M: 3, K: 4}]
  vary: {powers: [1, 2, 3]}
