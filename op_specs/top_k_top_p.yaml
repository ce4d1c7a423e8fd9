format: 2
name: npu_top_k_top_p
doc: |
  Filters each row of logits for sampling. Those that are dropped become minus infinity.

  `k` drops what is below the `k`-th greatest, so its equals stay. Then `p` takes the softmax of the rest,
  and drops from the least upwards while the probabilities add up to at most `1 - p`. Of equal logits
  the earlier is dropped first, and the last of the greatest always stays.
types: {T: [f16, bf16, f32]}
args:
  logits: T[B, V]
  p: T[B]? = none
  k: {is: 'i32[B]? = none', doc: 'One that is -1, 0 or above `V` drops nothing.'}
require:
  - {that: p or k, else: '`p` or `k` must be given'}
  - {that: not k or min(k) >= -1, lacks: true, else: a `k` below -1 is not supported}
outputs:
  out: {is: 'T[B, V]', compare: exact}
split: [B]
reference: crate::reference::top_k_top_p
cpu: crate::cpu::top_k_top_p
aclnn:
  - name: aclnnApplyTopKTopP
    header: aclnnop/aclnn_apply_top_k_top_p.h
    source: ops-nn/index/apply_top_k_top_p_with_sorted
    # Unverified: the torch_npu for 8.2 is the first to call it.
    since: 8.2.RC1
    library: nn
    chips: [A2, A3, 950 since 9.0]
    formats: nd
    inherit: true
    params: {logits: tensor, p: 'tensor?', k: 'tensor?', out: tensor}
    strided: [out]
    require:
      # Those kernels check no bounds, and the oldest looks only among the 1024 greatest.
      - that: not k or B == 0 or min(k) >= 1 and max(k) <= V
        on: [before 9.2]
        unreliable: true
        else: each `k` must be from 1 to the length of a row
      - {that: not k or max(k) <= 1024, on: [before 9.0], unreliable: true, else: each `k` can be at most 1024}
samples:
  sizes:
    - {B: 3, V: 20, k: true}
    - {B: 6, V: 50}
    - {B: 4, V: 1500}
    - {B: 9, V: 3}
    - {B: 2, V: 1}
    - {B: 2, V: 152064}
    - {B: 0, V: 1000}
  fill:
    # Whole numbers have ties.
    logits: if V < 100 then integers(-2, 2) else normal(0, 3)
    p: uniform(0, 1)
    k: if V < 10 then integers(-1, V + 1) else integers(1, min(V, 1024))
  refused:
    - {set: {k: false}, says: '`p` or `k` must be given'}
