format: 2
extends: rms_norm.yaml
renames: {gamma: weight}
name: npu_narrow_rms_norm
doc: RMSNorm of short rows, with no gradients.
args: {self: same, weight: same}
keywords: {epsilon: same, tile: int = 8}
require:
  - {that: prod(columns) <= 64, else: a row has at most 64 values}
backward:
aclnn:
  - name: aclnnNarrowRmsNorm
    extends: aclnnRmsNorm
    params: {epsilon: same, tile: int64}
