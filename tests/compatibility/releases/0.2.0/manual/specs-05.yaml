format: 2
name: npu_pad
doc: Pads with zeros to the length that the kernel works in.
functions:
  padded: {rust: crate::padded, takes: [int], gives: int}
args: {x: 'f32[N]'}
outputs: {y: 'f32[padded(N)]'}
reference: crate::pad
