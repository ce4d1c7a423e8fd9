format: 2
name: npu_rotary_mul
doc: |
  Rotary position embedding: `input * r1 + rotated(input) * r2`, rounded once.

  `rotated` turns each pair `(a, b)` of the last axis into `(-b, a)`. The mode `half` pairs the first
  half of that axis with the second, and `interleave` pairs neighbours. Unlike torch_npu, it does not
  cast `r1` and `r2` to the dtype of `input`.
types: {T: [f16, bf16, f32]}
args:
  input: {is: 'T[*rows{2..3}, D]', strided: true}
  r1: {is: 'T[*table{len(rows)} to rows, D]', doc: The cosines.}
  r2: {is: 'T[*table, D]', doc: The sines.}
  rotary_mode: {is: str = "half", doc: '`half` or `interleave`.'}
  rotate: tensor? = none
lacks: [rotate]
let:
  # Older releases take rank 4 only.
  batch: ones(3 - len(rows))
require:
  - that: 'rotary_mode in ["half", "interleave"]'
    else: '`rotary_mode` must be half or interleave, got {rotary_mode}'
  - {that: D % 2 == 0, else: 'the last dimension of `input` must be even, got {D}'}
outputs:
  out: T[*rows, D]
split: [rows]
reference: crate::reference::rotary_mul
cpu: crate::cpu::rotary_mul
backward:
  op: npu_rotary_mul_backward
  args: {grad: grad(out)}
  only_for: {input: [r1, r2]}
  gives: {input: grad_input, r1: grad_r1, r2: grad_r2}
aclnn:
  - name: aclnnRotaryPositionEmbeddingV2
    header: aclnnop/aclnn_rotary_position_embedding_v2.h
    source: ops-transformer/posembedding/rotary_position_embedding
    # Unverified: the torch_npu for 9.0 is the first to call it.
    since: 9.0.0
    library: transformer
    chips: [A2, A3, 950]
    types: {T: [f16, bf16, f32]}
    params:
      x: &x T[*rows{2..3}, D] = view(input, [*batch, *rows, D])
      cos: &cos T[*table{len(rows)} to rows, D] = view(r1, [*batch, *table, D])
      sin: &sin T[*table, D] = view(r2, [*batch, *table, D])
      mode: &mode {is: int64 = rotary_mode, map: {half: 0, interleave: 1}}
      rotate: tensor? = none
      out: &out T[*rows, D] = view(out, [*batch, *rows, D])
    let: &axes
      a: prod(rows[:-2])
      b: rows[-2]
      c: rows[-1]
      form: '[*ones(3 - len(table)), *table]'
      aligned: D % (if T == f32 then 16 else 32) == 0
    require: &limits
      - {that: len(rows) == 3, on: [before 8.5], status: 561002, else: '`x` must have rank 4, got {x}'}
      - {that: D % 2 == 0, status: 561002, else: 'the last dimension must be even, got {D}'}
      - {that: D <= 896, on: [A2, A3], status: 561002, else: 'the last dimension can be at most 896, got {D}'}
      - {that: D <= 1024, on: [950], status: 561002, else: 'the last dimension can be at most 1024, got {D}'}
      - that: mode != 1 or form == [a, 1, 1] or form == [1, b, 1] or form == [1, 1, c]
        on: [A2, A3]
        status: 561002
        else: 'to interleave, `cos` must have the size of one leading axis of `x` and 1 for the others, got {cos} for {x}'
      - that: form[0] == a or form == [1, b, 1] or form == [1, 1, c]
        on: [A2, A3]
        status: 561002
        else: '`cos` must have the size of the first axis of `x`, or else of one other only, got {cos} for {x}'
      # The vendor leaves out what would be slow. A chip with more than 40 vector cores refuses a little more.
      - that: >-
          mode != 0 or form != [1, 1, c] or min([a, b, c]) <= 1
          or (if aligned then a * b <= 8 * c else D >= 80 or 2 * a * b <= (c + 39) / 40)
        on: [A2, A3]
        status: 561002
        else: 'the third axis of `x` is too short for the first two, unless they are merged, got {x}'
  - name: aclnnRotaryPositionEmbedding
    header: aclnnop/aclnn_rotary_position_embedding.h
    source: ops-transformer/posembedding/rotary_position_embedding
    # That release has the kernel, but no header for it.
    since: 8.1.RC1
    library: transformer
    chips: [A2, A3, 950]
    types: {T: [f16, bf16, f32]}
    params: {x: *x, cos: *cos, sin: *sin, mode: *mode, out: *out}
    let: *axes
    require: *limits
samples:
  sizes:
    - {rows: [2, 5, 3], table: [1, 5, 1], D: 40}
    - {rows: [2, 3, 7], table: [1, 1, 7], D: 64}
    - {rows: [2, 3, 5], table: [2, 1, 5], D: 6}
    - {rows: [3, 2, 3], table: [3, 2, 1], D: 18}
    - {rows: [2, 3, 2], table: [1, 3, 2], D: 2}
    - {rows: [7, 3], table: [7, 1], D: 128}
    - {rows: [3, 3], table: [3, 3], D: 896}
    - {rows: [1, 32, 48], table: [1, 1, 48], D: 128}
    - {rows: [0, 8], table: [0, 1], D: 128}
  vary:
    rotary_mode: [half, interleave]
  fill:
    r1: uniform(-1, 1)
    r2: uniform(-1, 1)
  refused:
    - {set: {rotary_mode: quarter}, says: must be half or interleave}
    - {set: {D: 7}, says: must be even}
    - {set: {table: [1, 4, 1]}, says: must broadcast}
    - {set: {rows: [5], table: [5]}, says: rank 3 to 4}
