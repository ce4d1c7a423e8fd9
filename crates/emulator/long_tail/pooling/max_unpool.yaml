format: 2
doc: Puts pooled values back where they were, among zeros, and the gradient of that.
emulate:
  aclnnMaxUnpool2d:
    source: ops-nn/index/scatter_elements/op_api/aclnn_max_unpool2d.cpp
    params: {self: tensor, indices: tensor, output_size: 'int[]', out: out tensor}
    types: {self: &numbers [floats, not bf16, integers], indices: [i32, i64]}
    let: {axes: 2}
    require:
      - {that: dtype(out) == dtype(self), else: '`out` must have dtype {dtype(self)}, got {dtype(out)}'}
      - &rank {that: 'rank(self) - axes in [1, 2]', else: '`self` must have {axes + 1} or {axes + 2} dimensions, got {self}'}
      - &indices {that: shape(indices) == shape(self), else: '`indices` must have shape {shape(self)}'}
      - &size {that: len(output_size) == axes and min(output_size) > 0, else: '`output_size` must be {axes} positive sizes'}
      - {that: 'prod(shape(self)[1:]) > 0', else: 'only the first axis of `self` may be empty, got {self}'}
      - {that: 'prod(output_size) >= prod(shape(self)[-axes:])', else: '`output_size` has no room for the values of {self}'}
    reference: >-
      self.new_zeros(*self.shape[:(first := -len(output_size))], math.prod(output_size))
      .scatter(-1, indices.flatten(first).long(), self.flatten(first)).unflatten(-1, output_size)

  aclnnMaxUnpool3d:
    extends: aclnnMaxUnpool2d
    source: ops-nn/index/scatter_elements/op_api/aclnn_max_unpool3d.cpp
    params: &window {output_size: same, stride: 'int[]', padding: 'int[]'}
    let: {axes: 3}
    require: &volume
      - {that: len(stride) == 3 and len(padding) == 3 and min(stride) > 0, else: '`stride` must be 3 positive steps, and `padding` have 3 entries'}
      - {that: contiguous(out), else: '`out` must be contiguous'}

  aclnnMaxUnpool2dBackward:
    source: ops-nn/index/gather_elements/op_api/aclnn_max_unpool2d_backward.cpp
    params: {grad: tensor, self: tensor, indices: tensor, output_size: 'int[]', out: out tensor}
    types: {self|out: [f32, f16, integers, bool], indices: [i32, i64]}
    let: {axes: 2}
    require:
      - {that: 'can_cast(dtype(self), dtype(out)) and (axes == 2 or dtype(out) == dtype(self))', else: '`out` cannot take the gradient of {self}, got {out}'}
      - *rank
      - *indices
      - *size
      - {that: dtype(grad) == dtype(self), else: '`grad` must have dtype {dtype(self)}, got {dtype(grad)}'}
      - {that: 'shape(grad) == [*shape(self)[:-axes], *output_size]', else: '`grad` must have the size {output_size} for each channel, got {grad}'}
    reference: grad.flatten(-len(output_size)).gather(-1, indices.flatten(-len(output_size)).long()).view_as(self)

  aclnnMaxUnpool3dBackward:
    extends: aclnnMaxUnpool2dBackward
    source: ops-nn/index/gather_elements/op_api/aclnn_max_unpool3d_backward.cpp
    params: *window
    types: {self|out: *numbers, indices: [i64]}
    let: {axes: 3}
    require: *volume
