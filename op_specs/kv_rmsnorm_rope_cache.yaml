format: 2
name: npu_kv_rmsnorm_rope_cache
doc: |
  Writes the new tokens of multi-head latent attention into its two paged caches, in place.

  The first `C` elements of a token get `npu_rms_norm` and go to `ckv_cache`. The other `R` get
  `npu_interleave_rope` and go to `k_cache`. Slot `s` is row `s % block_size` of block `s / block_size`,
  and a token whose slot is -1 is skipped. Where two slots are the same, the later wins on the CPU.
types: {T: [f16, bf16, f32]}
args:
  kv: {is: 'T[B, 1, S, width]', doc: '`width` is `C + R`.', strided: true}
  gamma: T[C]
  cos: {is: 'T[B, 1, steps, R]', doc: '`steps` is `S` or 1.'}
  sin: T[B, 1, steps, R]
  index: {is: 'i64[tokens]', doc: The slot of each of the `B * S` tokens.}
  k_cache: mut T[blocks, block_size, 1, R]
  ckv_cache: mut T[blocks, block_size, 1, C]
keywords:
  k_rope_scale: tensor?
  c_kv_scale: tensor?
  k_rope_offset: tensor?
  c_kv_offset: tensor?
  v: tensor?
  epsilon: float = 1e-5
  cache_mode: {is: str = "Norm", doc: 'Must be `PA`, or its synonym `PA_BNSD`.'}
  is_output_kv: {is: bool = false, doc: 'Without it, `k_rope` and `c_kv` are zero on the CPU, and an NPU does not write them.'}
lacks: [k_rope_scale, c_kv_scale, k_rope_offset, c_kv_offset, v]
let:
  tokens: B * S
require:
  - that: 'cache_mode in ["PA", "PA_BNSD"]'
    lacks: true
    else: 'only the `cache_mode` PA or PA_BNSD is supported, got {cache_mode}'
  - {that: C > 0, else: '`gamma` must not be empty'}
  - {that: R > 0 and R % 2 == 0, else: 'the last dimension of `cos` must be even and above 0, got {R}'}
  - {that: width == C + R, else: 'the last dimension of `kv` must be those of `gamma` and `cos` together, {C + R}, got {width}'}
  - {that: steps == S or steps == 1, else: '`cos` must have 1 or {S} steps, got {steps}'}
  - {that: epsilon >= 0, else: '`epsilon` must not be negative, got {epsilon}'}
  - that: 'within(index, [blocks * block_size], -1)'
    else: '`index` names a slot that is neither -1 nor among the {blocks * block_size} of the caches'
outputs:
  k_rope: {is: 'T[B, 1, S, R]', doc: What goes to `k_cache`., written: 0 if not is_output_kv}
  c_kv: {is: 'T[B, 1, S, C]', doc: What goes to `ckv_cache`., written: 0 if not is_output_kv}
idle: tokens == 0
reference: crate::reference::kv_rmsnorm_rope_cache
cpu: crate::cpu::kv_rmsnorm_rope_cache
aclnn:
  - name: aclnnKvRmsNormRopeCache
    header: aclnnop/aclnn_kv_rms_norm_rope_cache.h
    source: ops-transformer/posembedding/kv_rms_norm_rope_cache
    # That release has the kernel, but no header for it.
    since: 8.1.RC1
    library: transformer
    chips: [A2, A3, 950]
    refuses_empty: [A2, A3, 950]
    inherit: true
    types: {kv: [f16, bf16]}
    params:
      kv: tensor
      gamma: tensor
      cos: tensor
      sin: tensor
      index: tensor
      k_cache: tensor
      ckv_cache: tensor
      k_rope_scale: tensor?
      c_kv_scale: tensor?
      k_rope_offset: tensor?
      c_kv_offset: tensor?
      epsilon: double
      cache_mode: str
      is_output_kv: bool
      k_rope: tensor
      c_kv: tensor
    strided: {since 8.5: [k_cache, ckv_cache]}
    require:
      - that: C == 512 and R == 64
        on: [A2, A3]
        status: 561002
        else: '`gamma` must be of 512 and `cos` of 64, got {C} and {R}'
      - {that: block_size % 16 == 0, on: [950], status: 561002, else: &blocks 'a block must have a multiple of 16 rows, got {block_size}'}
      - {that: block_size % 16 == 0, on: [A2, A3], unreliable: true, else: *blocks}
      # Most of their kernels read a row of the tables for each token.
      - {that: steps == S, on: [A2, A3], unreliable: true, else: '`cos` must have a row for each token, got {cos}'}
samples:
  sizes:
    - {cache_mode: PA, B: 6, S: 1, steps: 1, C: 512, R: 64, width: 576, blocks: 2, block_size: 16}
    - {cache_mode: PA_BNSD, B: 2, S: 3, steps: 3, C: 35, R: 10, width: 45, blocks: 3, block_size: 16}
    - {cache_mode: PA, B: 2, S: 4, steps: 1, C: 7, R: 2, width: 9, blocks: 3, block_size: 3}
    - {cache_mode: PA, B: 0, S: 1, steps: 1, C: 512, R: 64, width: 576, blocks: 1, block_size: 16}
  vary:
    is_output_kv: [false, true]
    epsilon: [1e-5, 0.5]
  fill:
    gamma: normal(1, 0.3)
    cos: uniform(-1, 1)
    sin: uniform(-1, 1)
    index: distinct(blocks * block_size, -1)
  refused:
    - {set: {cache_mode: Norm}, says: only the `cache_mode` PA}
    - {set: {width: 512}, says: those of `gamma` and `cos` together}
    - {set: {steps: 2}, says: must have 1 or 1 steps}
    - {set: {R: 63, width: 575}, says: must be even}
