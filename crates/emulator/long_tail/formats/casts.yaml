format: 2
doc: >-
  Casts between plain and tiled formats. A reference only says that no element changes. The emulator moves them
  itself, with no Python, and `format_cast.rs` has its rules for formats.
emulate:
  aclnnNpuFormatCast:
    source: ops-math/conversion/npu_format_cast/op_host/op_api/aclnn_npu_format_cast.cpp
    since: '8.5'
    params: {src: 'T[*sizes]', dst: 'out T[*sizes]'}
    types:
      # Fewer can be tiled.
      T: [floats, integers, bool, wide_unsigned, float8s, complex]
    require:
      - {that: contiguous(src) and contiguous(dst), else: '`src` and `dst` must be contiguous'}
    dry_run: false
    reference: src

  aclnnTransMatmulWeight:
    source: ops-math/conversion/trans_data/op_api/aclnn_trans_matmul_weight.cpp
    params: {weight: 'mut T[*sizes{2..6}]'}
    types:
      T: {all: [f16, bf16, i8], since 9.1: [f8e4m3, u8]}
    require:
      - {that: T == i8 or len(sizes) == 2, on: [950], else: '`weight` must be one matrix, unless it is i8'}
      - {that: T == i8 or len(sizes) <= 3, on: [before 9.0], else: '`weight` can have at most 3 axes, unless it is i8'}
    dry_run: false
    reference: weight
