format: 2
name: native_layer_norm_backward
rust: layer_norm_backward
doc: The gradients of `layer_norm`. Those of `weight` and `bias` are at least `f32`, as in torch_npu.
types:
  T: [floats]
  S: [floats]
  R: [floats]
  W: [T, f32]
  B: [floats]
args:
  grad_out: T[*sizes]
  input: T[*sizes]
  normalized_shape: int[]
  mean: S[*saved]
  rstd: R[*saved]
  weight: W[*normalized_shape]?
  bias: {is: 'B[*normalized_shape]?', doc: Its values have no effect.}
  output_mask: bool[3] = [true, true, true]
let:
  leading: rank(input) - len(normalized_shape)
  rows: sizes[:leading]
  wide: promote(T, f32)
require:
  - that: len(normalized_shape) > 0 and leading >= 0 and sizes[leading:] == normalized_shape
    else: '`normalized_shape` must be one or more last axes of {input}, got {normalized_shape}'
  - {that: prod(saved) == prod(rows), else: '`mean` and `rstd` must have {prod(rows)} elements, got {mean}'}
outputs:
  grad_input: {is: 'T[*sizes]', when: 'output_mask[0]', else: none}
  grad_weight: {is: 'wide[*normalized_shape]', when: 'output_mask[1]', else: none}
  grad_bias: {is: 'wide[*normalized_shape]', when: 'output_mask[2]', else: none}
reference: crate::reference::aten::layer_norm::layer_norm_backward
cpu: crate::cpu::aten::layer_norm::layer_norm_backward
aclnn:
  - name: aclnnLayerNormBackward
    header: aclnnop/aclnn_layer_norm_backward.h
    source: ops-nn/norm/layer_norm_grad_v3/op_host/op_api/aclnn_layer_norm_backward.cpp
    library: nn
    since: 8.1.RC1
    inherit: true
    params:
      grad_out: tensor
      input: tensor
      normalized_shape: int[]
      mean: tensor
      rstd: tensor
      weight: tensor?
      bias: tensor?
      output_mask: bool[3]
      grad_input: tensor?
      grad_weight: tensor?
      grad_bias: tensor?
    types:
      grad_out|input|mean|rstd|weight|bias|grad_input|grad_weight|grad_bias: [floats, not f64]
    casts: [grad_input, grad_weight, grad_bias]
    reshapes: [grad_weight, grad_bias]
    strided: [grad_input, grad_weight, grad_bias]
    require:
      - that: (grad_input or not output_mask[0]) and (grad_weight or not output_mask[1]) and (grad_bias or not output_mask[2])
        status: 161001
        else: each gradient that `output_mask` asks for is required
samples:
  sizes:
    - {sizes: [3, 4, 37], normalized_shape: [37], saved: [3, 4, 1]}
    - {sizes: [5, 3, 4], normalized_shape: [3, 4], saved: [5, 1, 1]}
    - {sizes: [9], normalized_shape: [9], saved: [1]}
    - {sizes: [0, 3], normalized_shape: [3], saved: [0, 1]}
  vary: {output_mask: [[true, true, true], [true, false, false], [false, true, true]]}
  fill: {mean: 'normal(0, 0.2)', rstd: 'uniform(0.5, 2)'}
  refused: [{set: {saved: [3]}, says: must have 12 elements}]
