format: 2
name: native_layer_norm
rust: layer_norm
doc: '`(input - mean) * rstd * weight + bias`, over the last axes.'
types:
  T: [floats]
  W: [T, f32]
args:
  input: T[*sizes]
  normalized_shape: int[]
  weight: W[*normalized_shape]?
  bias: W[*normalized_shape]?
  eps: float = 1e-5
let:
  leading: rank(input) - len(normalized_shape)
  rows: sizes[:leading]
  wide: promote(T, f32)
require:
  - that: len(normalized_shape) > 0 and leading >= 0 and sizes[leading:] == normalized_shape
    else: '`normalized_shape` must be one or more last axes of {input}, got {normalized_shape}'
outputs:
  out: T[*sizes]
  mean: {is: 'wide[*rows, *ones(len(normalized_shape))]', doc: 'It is 0 for a row of no elements.', tolerance: {floor: tensor}}
  rstd: {is: 'wide[*rows, *ones(len(normalized_shape))]', doc: '`1 / sqrt(variance + eps)`.'}
reference: crate::reference::aten::layer_norm::layer_norm
cpu: crate::cpu::aten::layer_norm::layer_norm
aclnn:
  - name: aclnnLayerNorm
    header: aclnnop/aclnn_layer_norm.h
    source: ops-nn/norm/layer_norm_v4/op_host/op_api/aclnn_layer_norm.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    params:
      input: tensor
      normalized_shape: int[]
      weight: tensor?
      bias: tensor?
      eps: double
      out: tensor
      mean: tensor?
      rstd: tensor?
    types: {input|weight|bias|out|mean|rstd: [floats, not f64]}
    casts: [out, mean, rstd]
    reshapes: [mean, rstd]
    strided: [out, mean, rstd]
    # With no rows, torch_npu gives `mean` and `rstd` the shape [0].
    idle: leading >= 0 and sizes[leading:] == normalized_shape and prod(rows) == 0 and shape(out) == sizes
samples:
  sizes:
    - {sizes: [3, 4, 37], normalized_shape: [37]}
    - {sizes: [5, 3, 4], normalized_shape: [3, 4]}
    - {sizes: [9], normalized_shape: [9]}
    - {sizes: [0, 3], normalized_shape: [3]}
    - {sizes: [3, 0], normalized_shape: [0]}
  vary: {eps: [1e-5, 0.5]}
  fill: {input: 'normal(2, 1)'}
  refused: [{set: {normalized_shape: [4]}, says: last axes}]
