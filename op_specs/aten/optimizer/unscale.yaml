format: 2
name: _amp_foreach_non_finite_check_and_unscale_
rust: unscale_in_place
doc: Sets `found_inf` to 1 if a value of `self` is infinite or NaN, and multiplies each by `inv_scale`.
types: {T: [floats]}
args:
  self: mut T[*sizes[i]] for i in count
  found_inf: mut f32[*flag_sizes]
  inv_scale: f32[*scale_sizes]
require:
  - {that: count > 0, else: '`self` must have at least one tensor'}
  - {that: prod(flag_sizes) == 1, else: '`found_inf` must have one element, got {found_inf}'}
  - {that: prod(scale_sizes) == 1, else: '`inv_scale` must have one element, got {inv_scale}'}
reference: crate::reference::aten::optimizer::unscale
cpu: crate::cpu::aten::optimizer::unscale
aclnn:
  - name: aclnnForeachNonFiniteCheckAndUnscale
    header: aclnnop/aclnn_foreach_non_finite_check_and_unscale.h
    source: ops-nn/foreach/foreach_non_finite_check_and_unscale/op_host/foreach_non_finite_check_and_unscale_def.cpp
    library: nn
    since: '8.5'
    inherit: true
    chips: [A2, A3, 950]
    params: {self: 'tensor[]', found_inf: tensor, inv_scale: tensor}
    types: {T: [f32, f16, bf16]}
    require:
      - {that: count <= 256, unreliable: true, else: 'a list must have at most 256 tensors, got {count}'}
samples:
  sizes:
    - {count: 3, sizes: [2, 5], flag_sizes: [], scale_sizes: []}
    - {count: 1, sizes: [37], flag_sizes: [1], scale_sizes: [1]}
  # Some of these are infinite in f16.
  fill: {self: 'normal(0, 40000)', found_inf: 'integers(0, 0)', inv_scale: 'uniform(0.01, 0.5)'}
  refused: [{set: {flag_sizes: [2]}, says: one element}]
