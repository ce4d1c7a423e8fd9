format: 2
doc: The forms of layer normalisation that choose another kernel than the core operator's.
emulate:
  aclnnFastLayerNorm:
    source: ops-nn/norm/layer_norm_v4/op_host/op_api/aclnn_fast_layer_norm.cpp
    since: '9.0'
    params:
      input: T[*sizes]
      normalized_shape: int[]
      weight: W[*normalized_shape]?
      bias: B[*normalized_shape]?
      eps: double
      out: out tensor
      mean: out tensor?
      rstd: out tensor?
    types: {T: &floats [f32, f16, bf16], W: [T, f32], B: [T, f32], out|mean|rstd: *floats}
    let: {leading: rank(input) - len(normalized_shape)}
    idle: prod(sizes[:leading]) == 0
    require:
      - that: len(normalized_shape) > 0 and leading >= 0 and sizes[leading:] == normalized_shape
        else: '`normalized_shape` must be one or more last axes of {input}, got {normalized_shape}'
      - {that: shape(out) == sizes, else: '`out` must have shape {sizes}'}
      - {that: not (weight and bias) or W == B, else: '`weight` and `bias` must have one dtype'}
    # Of the statistics, only the number of elements counts.
    reference: >-
      [like if like is None else result.reshape(like.shape)
      for result, like in zip(aten.native_layer_norm(input, normalized_shape, weight, bias, eps), [out, mean, rstd])]

  aclnnLayerNormWithImplMode:
    extends: aclnnFastLayerNorm
    source: ops-nn/norm/layer_norm_v4/op_host/op_api/aclnn_layer_norm.cpp
    since: 8.1.RC1
    params: {rstd: same, mode: int32}
    require:
      - {that: 'mode in [0, 1, 2]', else: '`mode` must be 0, 1 or 2, got {mode}'}
      - that: mode != 2 or T == f16 and (not weight or dtype(weight) == f16) and (not bias or dtype(bias) == f16)
        else: mode 2 is for f16
