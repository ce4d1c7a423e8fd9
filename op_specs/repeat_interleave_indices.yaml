format: 2
name: repeat_interleave
overload: Tensor
rust: repeat_interleave_indices
doc: |
  Each index `i`, `repeats[i]` times in a row.

  On an NPU, a safe call reads `repeats` back to check it. The `_unchecked` forms and PyTorch do so
  only without `output_size`. With it, they trust that `repeats` is not negative and adds up to that.
types: {Count: [i64, i32]}
args:
  repeats: Count[L]
keywords:
  output_size: {is: 'size?', doc: 'The sum of `repeats`, if the caller knows it.'}
let:
  total: output_size ?? sum(repeats)
require:
  - {that: min(repeats) >= 0, else: '`repeats` must not be negative, got {min(repeats)}'}
  - that: not output_size or output_size == sum(repeats)
    else: '`output_size` must be {sum(repeats)}, got {output_size}'
outputs:
  out:
    is: Count[total]
    compare: exact
    repeats: {by: repeats, size: output_size}
reference: crate::reference::repeat_interleave_indices
cpu: crate::cpu::repeat_interleave_indices
aclnn:
  - name: aclnnRepeatInterleaveTensor
    header: aclnnop/aclnn_repeat_interleave.h
    source: ops-nn/index/repeat_interleave
    since: 8.1.RC1
    library: nn
    chips: [A2, A3, 950]
    # In 8.1 `out` is i64 whatever `repeats` is.
    types:
      Count: {all: [i64], since 8.5: [i32]}
    omits: [output_size]
    params:
      repeats: Count[L]
      output_size: int64 = numel(out)
      out: Count[output_size]
    strided: [out]
    require:
      - that: Count == i64 or contiguous(repeats)
        on: [before 9.0]
        else: 'i32 `repeats` must be contiguous, as they are cast before they are packed'
      # Only the manual says so.
      - that: output_size <= 4194304
        unreliable: true
        else: '`repeats` can add up to at most 4194304, got {output_size}'
      - that: min(repeats) >= 0 and sum(repeats) == output_size
        else: '`repeats` must not be negative, and must add up to `output_size`, {output_size}'
samples:
  sizes: [{L: 5}, {L: 1}, {L: 333}, {L: 4096}, {L: 0}]
  fill:
    repeats: integers(0, 4)
  refused:
    - {set: {output_size: 1000}, says: '`output_size` must be'}
