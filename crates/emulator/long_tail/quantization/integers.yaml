format: 2
doc: Quantisers to 8 bits, or to 4 bits that are packed in a wider integer, and the way back.
emulate:
  aclnnAscendQuant:
    source: ops-nn/quant/ascend_quant_v2/op_host/op_api/aclnn_ascend_quant.cpp
    params:
      x: T[*rows, D]
      scale: S[*scale_sizes]
      offset: S[*scale_sizes]?
      squared: bool
      round_mode: str
      dst_type: int32
      out: out tensor
    types: {T: &floats [f32, f16, bf16], S: *floats}
    require:
      - &plain {that: 'dtype(out) in [i8, i32]', lacks: true, else: 'only int8, and int4 that is packed in int32, are emulated, got {out}'}
      - &coded {that: dst_type == acl_code(dtype(out)), else: '`dst_type` must be the dtype of {out}, got {dst_type}'}
      - {that: 'round_mode in ["round", "floor", "ceil", "trunc"]', else: 'unknown `round_mode` {round_mode}'}
      - {that: 'prod(scale_sizes) in [1, D]', else: '`scale` must have 1 or {D} values, got {scale}'}
    reference: stored(getattr(torch, round_mode)(affine(x, scale.flatten() ** (1 + squared), offset)), out)

  aclnnAscendAntiQuant:
    source: ops-nn/quant/ascend_anti_quant_v2/op_host/op_api/aclnn_ascend_anti_quant.cpp
    params: {x: tensor, scale: 'S[C]', offset: 'S[C]?', dst_type: int64, squared: bool, out: out tensor}
    types: {x: {all: [i8, int4, i32], 950: [float8s]}, S: [f32, bf16], out: [f16, bf16]}
    require:
      - *coded
      - {that: C > 0, else: '`scale` must not be empty'}
    reference: antiquantize(x, scale ** (1 + squared), offset)

  aclnnGroupQuant:
    source: ops-nn/quant/group_quant/op_host/op_api/aclnn_group_quant.cpp
    chips: [A2, A3]
    params: {x: 'T[M, D]', scale: 'S[G, D]', ends: 'I[G]', offset: 'S[] | [1]?', dst_type: int32, out: out tensor}
    types: {T: *floats, S: *floats, I: [i32, i64]}
    require:
      - *plain
      - *coded
      - {that: G > 0, else: '`scale` must have a row'}
      - {that: sorted(ends) and min(ends) >= 0 and max(ends) == M, else: '`ends` must rise from 0 or more to the number of rows, {M}'}
    reference: stored(affine(x, by_row(scale, ends, x), offset), out)

  aclnnInplaceQuantScatter:
    source: ops-nn/index/quant_update_scatter/op_api/aclnn_quant_scatter.cpp
    params:
      self: mut tensor
      indices: tensor
      updates: tensor
      scales: tensor
      zero_points: tensor?
      axis: int64
      quant_axis: int64
      reduction: int64
    types: {self: [i8], indices: [i32, i64], updates: [f16, bf16]}
    require:
      - that: >-
          dtype(scales) == (if dtype(updates) == f16 then f32 else bf16)
          and (not zero_points or dtype(zero_points) == (if dtype(updates) == f16 then i32 else bf16))
        else: f16 `updates` need f32 scales and i32 zero points, and bf16 ones need both in bf16
      - {that: rank(updates) == rank(self), else: '`updates` must have rank {rank(self)}, got {updates}'}
      - {that: rank(indices) == 1, lacks: true, else: 'only `indices` with one axis are emulated, got {indices}'}
      - {that: 'quant_axis in [-1, rank(self) - 1] and reduction == 1', else: '`quant_axis` must be the last, and `reduction` 1'}
    idle: numel(self) == 0 or numel(indices) == 0 or numel(updates) == 0 or numel(scales) == 0
    dry_run: false
    reference: scatter(self, indices, affine(updates / scales.flatten(), 1, zero_points), axis)

  aclnnInplaceQuantScatterV2:
    extends: aclnnInplaceQuantScatter
    source: ops-nn/index/quant_update_scatter/op_api/aclnn_quant_scatter_v2.cpp
    since: '8.5'
    chips: [950]
    params: {reduction: same, round_mode: str}
    types: {self: [i8, float8s]}
    require:
      - {that: dtype(self) == i8, lacks: true, else: 'only int8 is emulated, got {self}'}
      - &to_even {that: round_mode == "rint", else: '`round_mode` must be rint, got {round_mode}'}

  aclnnDequantBias:
    source: ops-nn/quant/dequant_bias
    chips: [A2, A3]
    params: {x: 'i32[M, N]', weight_scale: 'S[N]', row_scale: 'f32[M]?', bias: 'B[N]?', dst_type: int64, out: 'out Y[M, N]'}
    types: {S: [f32, bf16], B: [f32, f16, bf16, i32], Y: [f16, bf16]}
    strided: []
    require: [*coded]
    reference: dequantize(x, weight_scale if row_scale is None else row_scale[:, None] * weight_scale, bias)

  aclnnDynamicQuant:
    source: ops-nn/quant/dynamic_quant/op_host/op_api/aclnn_dynamic_quant.cpp
    params: {x: 'T[*rows{1..7}, D]', smooth: 'T[D]?', out: out tensor, scale: 'out f32[*rows]'}
    types: &halves {T: [f16, bf16]}
    require: [*plain]
    idle: numel(x) == 0
    reference: dynamic(smoothed(x, smooth), [-1], out, scale)[:2]

  aclnnDynamicQuantV3:
    source: ops-nn/quant/dynamic_quant/op_host/op_api/aclnn_dynamic_quant.cpp
    since: '8.5'
    chips: [950]
    params:
      x: T[*rows{1..7}, D]
      smooth: T[*smooth_sizes{1..2}]?
      ends: i32[G]?
      dst_type: int64
      symmetric: bool
      mode: str
      out: out tensor
      scale: out f32[*scale_sizes]
      offset: out f32[*scale_sizes]?
    types: *halves
    require:
      - *plain
      - *coded
      - {that: 'not ends or smooth_sizes == [G, D]', else: '`smooth` must have a row for each of the {G} groups, got {smooth}'}
      - {that: not ends or sorted(ends) and min(ends) >= 0 and max(ends) == prod(rows), else: '`ends` must rise from 0 or more to the number of rows, {prod(rows)}'}
      - {that: 'mode in ["pertoken", "pertensor", "perchannel"]', else: 'unknown `mode` {mode}'}
      - {that: mode != "perchannel" or not ends, else: the `mode` perchannel takes no groups}
      - {that: symmetric or offset, else: the asymmetric form needs `offset`}
    idle: numel(x) == 0
    reference: dynamic_by_mode(x, smooth, ends, mode, out, scale, symmetric)

  aclnnDynamicQuantV4:
    extends: aclnnDynamicQuantV3
    since: '9.1'
    params: {mode: same, largest: float}
    require:
      - {that: largest == 0, lacks: true, else: 'only a `largest` of 0, for that of the dtype, is emulated'}

  aclnnDynamicBlockQuant:
    source: ops-nn/quant/dynamic_block_quant
    since: '8.5'
    chips: [A2, A3, 950]
    params:
      x: T[*batch{0..1}, M, N]
      min_scale: double
      round_mode: str
      dst_type: int64
      height: int64
      width: int64
      out: out tensor
      scale: out f32[*scale_sizes]
    types: {T: *floats, out: {all: [i8], 950: [float8s]}}
    strided: []
    require:
      - *plain
      - *coded
      - *to_even
      - {that: min_scale >= 0, else: '`min_scale` must not be negative, got {min_scale}'}
      - {that: height == 1 and width == 128, on: [A2, A3], else: 'a block must be 1 by 128, got {height} by {width}'}
      - {that: 'height in [1, 64, 128, 256, 512] and width in [64, 128, 192, 256]', else: 'no kernel has blocks of {height} by {width}'}
    reference: by_blocks(x, height, width, min_scale, out)
  aclnnDynamicBlockQuantV2:
    extends: aclnnDynamicBlockQuant
    since: '9.1'
    params: {width: same, largest: double}
    require:
      - {that: largest == 0, lacks: true, else: 'only a `largest` of 0, for that of the dtype, is emulated'}

  aclnnFlatQuant:
    source: ops-nn/quant/flat_quant/op_host/op_api/aclnn_flat_quant.cpp
    chips: [A2, A3, 950]
    params: {x: 'T[K, M, N]', left: 'T[M, M]', right: 'T[N, N]', clip: double, out: out tensor, scale: 'out f32[K]'}
    types: *halves
    require:
      - {that: dtype(out) == i32, lacks: true, else: 'only int4 that is packed in int32 is emulated, got {out}'}
      - {that: clip > 0 and clip <= 1, else: '`clip` must be above 0 and at most 1, got {clip}'}
      - {that: K <= 262144 and M <= 256 and N <= 256 and numel(x) > 0, else: '`x` must be from [1, 1, 1] to [262144, 256, 256], got {x}'}
    reference: dynamic(left @ x @ right, [1, 2], out, scale, clip=clip)[:2]

  aclnnFlatQuantV2:
    extends: aclnnFlatQuant
    # Its page names the 950 alone, but torch_npu calls it on every chip.
    since: '9.1'
    params: {clip: same, largest: double}
    require:
      - {that: largest == 0, lacks: true, else: 'only a `largest` of 0, for that of the dtype, is emulated'}

  aclnnRmsNormQuant:
    source: ops-nn/norm/rms_norm_quant
    since: '8.5'
    params:
      x: T[*rows, D]
      gamma: T[D] | [1, D]
      beta: T[D] | [1, D]
      scale: S[1]
      offset: Z[1]
      eps: double
      out: out tensor
    types: &norm_types {T: &by_chip {all: [f16, bf16], 950: [f32]}, S: *by_chip, Z: {all: [i8], 950: *floats}}
    require: [*plain]
    reference: stored(affine(affine(F.rms_norm(x, x.shape[-1:], eps=eps), gamma.flatten(), beta) / scale, 1, offset), out)

  aclnnRmsNormQuantV3:
    source: ops-nn/norm/rms_norm_quant_v3
    since: '9.1'
    chips: [950]
    params:
      x: T[*rows, D]
      gamma: T[D] | [1, D]
      scale: S[C]
      offset: Z[C]?
      beta: T[D] | [1, D]?
      eps: double
      divides: bool
      with_rstd: bool
      out: out tensor
      rstd: out tensor?
    types: *norm_types
    require: [*plain]
    reference: >-
      stored(affine(affine(F.rms_norm(x, x.shape[-1:], eps=eps), gamma.flatten(), beta), 1 / scale if divides else scale, offset), out),
      (x.square().mean(-1, keepdim=True) + eps).rsqrt() if with_rstd else None

  aclnnSwiGluQuantV2:
    source: ops-nn/quant/swi_glu_quant
    since: '8.5'
    chips: [A2, A3, 950]
    params:
      x: T[*rows{1..7}, D]
      smooth: f32[*smooth_sizes{1..2}]?
      offsets: f32[*offset_sizes{1..2}]?
      groups: i32[G]?
      activate_left: bool
      mode: str
      are_counts: int64
      dst_type: int64
      out: out i8[*rows, width]
      scale: out f32[*rows]
    types: {T: *floats}
    strided: []
    require:
      - &static_or_dynamic {that: 'mode in ["static", "dynamic"]', else: '`mode` must be static or dynamic, got {mode}'}
      - {that: 'are_counts in [0, 1]', else: '`are_counts` must be 0 or 1, got {are_counts}'}
      - {that: 'dst_type in [acl_code(i8), acl_code(int4)]', else: '`dst_type` must be int8 or int4, got {dst_type}'}
      - {that: D == width * (if dst_type == acl_code(i8) then 2 else 4) and D <= 8192, else: 'a row of `x` must fill one of `out`, and have at most 8192 values, got {x} and {out}'}
    reference: swiglu(x, smooth, offsets, groups.cumsum(0) if groups is not None and are_counts else groups, activate_left, mode, out)

  aclnnGeluQuant:
    source: ops-nn/activation/gelu_quant/op_host/op_api/aclnn_gelu_quant.cpp
    since: '8.5'
    chips: [950]
    params:
      x: T[*rows, D]
      smooth: S[C]?
      offset: S[C]?
      approximate: str
      mode: str
      round_mode: str
      dst_type: int64
      out: out tensor
      scale: out f32[*rows]?
    types: {T: *floats, S: *floats, out: [i8, float8s]}
    require:
      - *plain
      - *coded
      - *to_even
      - *static_or_dynamic
      - {that: mode == "static" and smooth or mode == "dynamic" and scale, else: 'the static `mode` needs `smooth`, and the dynamic one `scale`'}
    reference: >-
      (stored(affine(F.gelu(x, approximate=approximate), smooth, offset), out), None) if mode == "static"
      else dynamic(smoothed(F.gelu(x, approximate=approximate), smooth), [-1], out, scale)[:2]
