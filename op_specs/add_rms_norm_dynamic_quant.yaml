format: 2
name: npu_add_rms_norm_dynamic_quant
doc: |
  Residual add, RMSNorm, then one or two per-row dynamic quantisations.

  With `s = x1 + x2` unrounded and `h = s / sqrt(mean(s * s) + epsilon) * gamma + beta`, each branch
  takes `u = h * smooth_scale`, `scale = max(abs(u)) / Q` and `y = u / scale`, with ties to even.
  `Q` is 127, 7, 448 or 57344 for i8, int4, f8e4m3 and f8e5m2. A row of zeros has scale 1. A row
  with NaN or an infinity has scale NaN and `y` 0.
types: {T: [f16, bf16, f32]}
args:
  x1: T[*rows{1..7}, D]
  x2: T[*rows, D]
  gamma: T[D]
keywords:
  smooth_scale1: {is: 'T[D]?', doc: Multiplies the first branch before it is quantised.}
  smooth_scale2: {is: 'T[D]?', doc: Likewise for the second.}
  beta: T[D]?
  epsilon: float = 1e-6
  output_mask:
    is: bool[2]?
    doc: Which branches run. Without it the first does, and the second if both smooth scales are given.
  y_dtype: {is: 'dtype?', doc: 'i8 by default, or int4, f8e4m3 or f8e5m2. int4 is packed eight to an i32.'}
let:
  first: if output_mask then output_mask[0] else true
  second: if output_mask then output_mask[1] else smooth_scale1 and smooth_scale2
  Y: y_dtype ?? i8
  Stored: if Y == int4 then i32 else Y
  W: if Y == int4 then D / 8 else D
require:
  - {that: D > 0, else: the last dimension of `x1` must not be empty}
  - {that: epsilon >= 0, else: '`epsilon` must not be negative, got {epsilon}'}
  - {that: 'Y in [i8, int4, f8e4m3, f8e5m2]', else: '`y_dtype` must be i8, int4, f8e4m3 or f8e5m2, got {Y}'}
  - {that: Y != int4 or D % 8 == 0, else: 'int4 needs a last dimension that is a multiple of 8, got {D}'}
  - {that: first or second, else: '`output_mask` must switch on at least one branch'}
  - that: output_mask or smooth_scale1 or not smooth_scale2
    else: '`smooth_scale2` needs `smooth_scale1`, or an `output_mask`'
  - {that: first or not smooth_scale1, else: '`smooth_scale1` is given, but `output_mask` switches its branch off'}
  - that: second or not smooth_scale2 or not output_mask
    else: '`smooth_scale2` is given, but `output_mask` switches its branch off'
outputs:
  y1: {is: 'Stored[*rows, W]', when: first, else: [], compare: quantised}
  y2: {is: 'Stored[*rows, W]', when: second, else: [], compare: quantised}
  x_out: {is: 'T[*rows, D]', doc: The sum of `x1` and `x2`.}
  scale1: {is: 'f32[*rows]', when: first, else: [], compare: scale}
  scale2: {is: 'f32[*rows]', when: second, else: [], compare: scale}
split: [rows]
reference: crate::reference::add_rms_norm_dynamic_quant
cpu: crate::cpu::add_rms_norm_dynamic_quant
composed: crate::composed::add_rms_norm_dynamic_quant
aclnn:
  - name: aclnnAddRmsNormDynamicQuantV2
    header: aclnnop/aclnn_add_rms_norm_dynamic_quant_v2.h
    source: ops-nn/norm/add_rms_norm_dynamic_quant
    since: 8.5.0
    library: nn
    chips: [A2, A3, 950]
    # There only the first version gives fp8.
    when: {950 before 9.1: 'not (Y in [f8e4m3, f8e5m2])'}
    types:
      T: [f16, bf16]
      Y:
        all: [i8]
        A2 since 9.0: [int4, i32]
        A3 since 9.0: [int4, i32]
        950 since 9.1: [f8e4m3, f8e5m2]
        950 since 9.2: [int4, i32]
    params:
      x1: T[*rows{1..7}, D]
      x2: T[*rows, D]
      gamma: T[D]
      smooth_scale1: T[D]?
      smooth_scale2: T[D]?
      beta: T[D]?
      epsilon: double
      output_mask: bool[2]?
      # An empty `y2` would make the whole call succeed and write nothing.
      y1: {is: 'Y[*rows, W]', when: first, else: '[] | [1] | [*rows, W]'}
      y2: {is: 'Y[*rows, W]', when: second, else: '[] | [1]'}
      x_out: T[*rows, D]
      scale1: {is: 'f32[*rows] | [prod(rows)] | [*rows, 1]', when: first, else: '[] | [1] | [*rows]'}
      scale2: {is: 'f32[*rows] | [prod(rows)] | [*rows, 1]', when: second, else: '[] | [1] | [*rows]'}
    strided: {all: [y1, y2, x_out], since 9.2: [scale1, scale2]}
    workarounds:
      # No placeholder for `y1` suits these releases, so the second branch runs as the first.
      - on: [before 9.2]
        when: not first
        pass:
          output_mask: '[true, false]'
          smooth_scale1: smooth_scale2
          smooth_scale2: none
          y1: y2
          y2: y1
          scale1: scale2
          scale2: scale1
      - {on: [before 9.2], when: Y == int4 and not second, pass: {output_mask: '[true, false]'}}
    let:
      first: if output_mask then output_mask[0] else true
      second: if output_mask then output_mask[1] else smooth_scale1 and smooth_scale2
      W: if Y == i32 then D / 8 else D
    require:
      - {that: D > 0, else: the last dimension of `x1` must not be empty}
      - {that: first or second, else: '`output_mask` must switch on at least one branch'}
      - that: (first or not smooth_scale1) and (second or not smooth_scale2)
        else: a smooth scale is given for a branch that does not run
      - that: (Y != i32 or D % 8 == 0) and (Y != int4 or D % 2 == 0)
        else: 'a last dimension of {D} cannot be packed into {Y}'
      - that: 'first or shape(y1) == [*rows, W]'
        on: [before 9.2]
        status: 561103
        else: '`y1` is copied out in full even if it is masked, so it must have its full shape, got {y1}'
      - that: (first or numel(y1) == 1 and numel(scale1) == 1) and (second or numel(scale2) == 1)
        on: [since 9.2]
        status: 561103
        else: a masked output must have one element
      - that: Y == i8 or output_mask or second
        on: [A2 before 9.2, A3 before 9.2]
        status: 561103
        else: with no `output_mask`, int4 needs both smooth scales, as the placeholder `y2` is packed too
      - that: first and second == (smooth_scale1 and smooth_scale2)
        on: [950 before 9.2]
        status: 561103
        else: '`output_mask` is ignored, so the first branch runs, and the second only with both smooth scales'
      - {that: not beta, on: [950 before 9.1], else: '`beta` would be ignored'}
      - {that: single(epsilon) > 0, on: [A2, A3], status: 561002, else: '`epsilon` must be above 0, got {epsilon}'}
  - name: aclnnAddRmsNormDynamicQuant
    header: aclnnop/aclnn_add_rms_norm_dynamic_quant.h
    source: ops-nn/norm/add_rms_norm_dynamic_quant
    since: 8.1.RC1
    library: nn
    chips: [A2, A3, 950]
    when: >-
      not beta and Y != int4 and first and second == (smooth_scale1 and smooth_scale2)
      and (smooth_scale1 or not smooth_scale2)
    types:
      T: [f16, bf16]
      Y: {all: [i8], 950: [f8e4m3, f8e5m2]}
    omits: [output_mask]
    params:
      x1: T[*rows{1..7}, D]
      x2: T[*rows, D]
      gamma: T[D]
      smooth_scale1: T[D]?
      smooth_scale2: T[D]?
      epsilon: double
      y1: Y[*rows, D]
      y2: {is: 'Y[*rows, D]', when: smooth_scale2, else: '[] | [1]'}
      x_out: T[*rows, D]
      scale1: f32[*rows] | [prod(rows)] | [*rows, 1]
      scale2: {is: 'f32[*rows] | [prod(rows)] | [*rows, 1]', when: smooth_scale2, else: '[] | [1]'}
    # In 8.1 it is a generated function.
    strided: {since 8.5: [y1, y2, x_out], since 9.2: [scale1, scale2]}
    require:
      - {that: D > 0, else: the last dimension of `x1` must not be empty}
      - {that: smooth_scale1 or not smooth_scale2, status: 561002, else: '`smooth_scale2` needs `smooth_scale1`'}
      - {that: single(epsilon) > 0, on: [A2, A3], status: 561002, else: '`epsilon` must be above 0, got {epsilon}'}
samples:
  sizes:
    - {rows: [3], D: 40}
    - {rows: [1], D: 1}
    - {rows: [2, 5], D: 333}
    - {rows: [1, 2, 1, 2, 1, 1, 3], D: 24}
    - {rows: [48], D: 576}
    - {rows: [7], D: 7168}
    - {rows: [0], D: 4096}
  vary:
    epsilon: [1e-6, 0.5]
    output_mask: [none, [true, true], [true, false], [false, true]]
    y_dtype: [none, i8, int4, f8e4m3, f8e5m2]
  fill:
    gamma: normal(1, 0.3)
    smooth_scale1: uniform(0.25, 2)
    smooth_scale2: uniform(0.25, 2)
  refused:
    - {set: {output_mask: [false, false]}, says: at least one branch}
    - {set: {output_mask: [true, true, true]}, says: a list of 2}
    - {give: [smooth_scale2], says: needs `smooth_scale1`}
    - {set: {output_mask: [false, true]}, give: [smooth_scale1], says: '`smooth_scale1` is given'}
    - {set: {output_mask: [true, false]}, give: [smooth_scale1, smooth_scale2], says: '`smooth_scale2` is given'}
    - {set: {y_dtype: int4, D: 12}, says: multiple of 8}
    - {set: {y_dtype: f16}, says: '`y_dtype` must be'}
    - {set: {epsilon: -1}, says: must not be negative}
    - {set: {rows: []}, says: rank 2 to 8}
    - {set: {D: 0}, says: must not be empty}
