# Every key of version 1. Later releases must read this file as it is.
version: 1
rules:
  - from: experts.<expert>.w
    to: experts.w
    steps:
      - permute: [1, 0]
      - stack: 0
  - from: [layers.<layer>.q, layers.<layer>.k]
    to: layers.<layer>.qk
    steps:
      - concat: 0
      - pad: {dim: 0, multiple: 4}
  - from: fused
    to: first_column
    keep: true
    steps:
      - slice: {dim: 1, start: 0, stop: 1, step: 1}
      - reshape: [-1]
      - pad: {dim: 0, before: 1, size: 6}
  - from: fused
    to: [top, bottom]
    steps:
      - split: {dim: 0, sizes: [1, 3]}
  - from: bottom
    to: row.<n>
    steps:
      - unstack: 0
  - from: top
    to: half.<n>
    steps:
      - split: {dim: -1, parts: 2}
      - pad: {dim: 1, after: 1}
  - from: norm
    steps:
      - cast: f32
      - scale: 0.5
      - shift: 1
  - from: layers.*
    to: blocks.*
  - from: bias
    to: b
    optional: true
tied:
  - [norm, final_norm]
ignore:
  - "*.inv_freq"
