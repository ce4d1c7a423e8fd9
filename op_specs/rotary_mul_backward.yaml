format: 2
name: npu_rotary_mul_backward
doc: |
  The gradients of `npu_rotary_mul`.

  `grad_input = grad * r1 - rotated(grad * r2)`. `grad_r1` and `grad_r2` are the sums of `grad * input`
  and `grad * rotated(input)` over the axes along which `r1` is broadcast.
types: {T: [f16, bf16, f32]}
args:
  grad: {is: 'T[*rows{2..3}, D]', strided: true}
  input: {is: 'T[*rows, D]?', doc: 'Without it only `grad_input` is computed.', strided: true}
  r1: T[*table{len(rows)} to rows, D]
  r2: T[*table, D]
  rotary_mode: str = "half"
let:
  # Older releases take rank 4 only.
  batch: ones(3 - len(rows))
require:
  - that: 'rotary_mode in ["half", "interleave"]'
    else: '`rotary_mode` must be half or interleave, got {rotary_mode}'
  - {that: D % 2 == 0, else: 'the last dimension of `grad` must be even, got {D}'}
outputs:
  grad_input: T[*rows, D]
  grad_r1: {is: 'T[*table, D]', written: 0 if not input, summed: true}
  grad_r2: {is: 'T[*table, D]', written: 0 if not input, summed: true}
idle: numel(grad) == 0
split: [rows]
reference: crate::reference::rotary_mul_backward
cpu: crate::cpu::rotary_mul_backward
aclnn:
  - name: aclnnRotaryPositionEmbeddingGrad
    header: aclnnop/aclnn_rotary_position_embedding_grad.h
    source: ops-transformer/posembedding/rotary_position_embedding_grad
    # That release has the kernel, but no header for it.
    since: 8.1.RC1
    library: transformer
    chips: [A2, A3, 950]
    types: {T: [f16, bf16, f32]}
    params:
      dy: T[*rows{2..3}, D] = view(grad, [*batch, *rows, D])
      cos: T[*table{len(rows)} to rows, D] = view(r1, [*batch, *table, D])
      sin: T[*table, D] = view(r2, [*batch, *table, D])
      x: T[*rows, D]? = view(input, [*batch, *rows, D])
      mode: {is: int64 = rotary_mode, map: {half: 0, interleave: 1}}
      dx: T[*rows, D] = view(grad_input, [*batch, *rows, D])
      dcos: {is: 'T[*table, D] = view(grad_r1, [*batch, *table, D])', when: x, else: any}
      dsin: {is: 'T[*table, D] = view(grad_r2, [*batch, *table, D])', when: x, else: any}
    let:
      a: prod(rows[:-2])
      b: rows[-2]
      c: rows[-1]
      form: '[*ones(3 - len(table)), *table]'
      one_axis: form == [a, 1, 1] or form == [1, b, 1] or form == [1, 1, c]
    require:
      - {that: len(rows) == 3, on: [before 8.5], status: 561002, else: '`dy` must have rank 4, got {dy}'}
      - {that: D % 2 == 0, status: 561002, else: 'the last dimension must be even, got {D}'}
      - {that: D <= 896, on: [A2, A3], status: 561002, else: 'the last dimension can be at most 896, got {D}'}
      - {that: D <= 1024, on: [950], status: 561002, else: 'the last dimension can be at most 1024, got {D}'}
      - that: mode != 1 or one_axis
        on: [A2, A3]
        status: 561002
        else: 'to interleave, `cos` must have the size of one leading axis of `dy` and 1 for the others, got {cos} for {dy}'
      - that: form[0] == a or one_axis
        on: [A2, A3]
        status: 561002
        else: '`cos` must have the size of the first axis of `dy`, or else of one other only, got {cos} for {dy}'
      - that: form != [a, 1, c] or one_axis or b == 1 or a < c
        on: [A2, A3]
        status: 561002
        else: 'with `cos` broadcast along the second axis alone, the third must be longer than the first, got {dy}'
