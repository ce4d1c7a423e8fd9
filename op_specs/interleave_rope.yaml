format: 2
name: npu_interleave_rope
doc: |
  DeepSeek's rotary position embedding. It moves the even elements of the last axis ahead of the odd
  ones, and applies `npu_rotary_mul` in the mode `half`. The result stays in that order.
types: {T: [f16, bf16, f32]}
args:
  x: {is: 'T[*rows{3}, D]', doc: '`[B, N, S, D]`.', strided: true}
  cos: T[*table{3} to rows, D]
  sin: T[*table, D]
require:
  - {that: D % 2 == 0, else: 'the last dimension of `x` must be even, got {D}'}
outputs:
  out: T[*rows, D]
split: [rows]
reference: crate::reference::interleave_rope
cpu: crate::cpu::interleave_rope
aclnn:
  - name: aclnnInterleaveRope
    header: aclnnop/aclnn_interleave_rope.h
    source: ops-transformer/posembedding/interleave_rope
    # That release has the kernel, but no header for it.
    since: 8.1.RC1
    library: transformer
    chips: [A2, A3, 950]
    inherit: true
    params: {x: tensor, cos: tensor, sin: tensor, out: tensor}
    # A 950 runs the kernel of `aclnnRotaryPositionEmbedding`.
    types:
      x: {all: [f16, bf16], 950: [f32]}
    require:
      - {that: D == 64, on: [A2, A3], status: 561002, else: 'the last dimension must be 64, got {D}'}
      - {that: D <= 1024, on: [950], status: 561002, else: 'the last dimension can be at most 1024, got {D}'}
      - that: 'table[0] == rows[0] and table[1] == 1'
        on: [A2, A3]
        status: 561002
        else: '`cos` must have the batch of `x` and one head, got {cos} for {x}'
samples:
  sizes:
    - {rows: [2, 3, 5], table: [2, 1, 5], D: 64}
    - {rows: [4, 2, 2], table: [4, 1, 1], D: 64}
    - {rows: [2, 3, 2], table: [1, 3, 2], D: 70}
    - {rows: [0, 16, 1], table: [0, 1, 1], D: 64}
  fill:
    cos: uniform(-1, 1)
    sin: uniform(-1, 1)
  refused:
    - {set: {D: 7}, says: must be even}
    - {set: {table: [2, 2, 5]}, says: must broadcast}
