format: 2
name: pad
doc: Appends zeros up to a power of two, and says how many.
functions:
  power_of_two: {rust: crate::reference::power_of_two, takes: [int], gives: int}
args:
  x: f32[N]
outputs:
  y: f32[power_of_two(N)]
  zeros: int = power_of_two(N) - N
reference: crate::reference::pad
samples:
  sizes: [{N: 5}]
