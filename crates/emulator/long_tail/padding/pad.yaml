format: 2
doc: Padding with a tensor's own values, over its last one to three axes, and the gradients.
emulate:
  aclnnReflectionPad1d:
    source: ops-math/conversion/mirror_pad/op_api/aclnn_reflection_pad1d.cpp
    params: {self: tensor, padding: 'int[]', out: out tensor}
    types: {self: {all: [floats, integers, bool, complex], 950: [wide_unsigned, float8s]}}
    formats: same
    let: {axes: 1}
    require:
      - &dtype {that: dtype(out) == dtype(self), else: '`out` must have dtype {dtype(self)}, got {dtype(out)}'}
      - &rank {that: 'rank(self) - axes in [1, 2]', else: '`self` must have {axes + 1} or {axes + 2} dimensions, got {self}'}
      - &sides {that: len(padding) == 2 * axes, else: '`padding` must have {2 * axes} entries, got {padding}'}
      - {that: 'prod(shape(self)[-axes - 1:]) > 0', else: 'only the batch of `self` may be empty, got {self}'}
    reference: pad(self, padding, "reflect")

  aclnnReflectionPad2d:
    extends: aclnnReflectionPad1d
    source: ops-math/conversion/mirror_pad/op_api/aclnn_reflection_pad2d.cpp
    let: {axes: 2}

  aclnnReflectionPad3d:
    extends: aclnnReflectionPad1d
    source: ops-math/conversion/mirror_pad/op_api/aclnn_reflection_pad3d.cpp
    let: {axes: 3}

  aclnnReplicationPad1d:
    extends: aclnnReflectionPad1d
    source: ops-math/conversion/pad_v3/op_api/aclnn_replication_pad1d.cpp
    types: {self: {all: [floats, integers, complex], 950: [bool, wide_unsigned, float8s]}}
    reference: pad(self, padding, "replicate")

  aclnnReplicationPad2d:
    extends: aclnnReplicationPad1d
    source: ops-math/conversion/pad_v3/op_api/aclnn_replication_pad2d.cpp
    let: {axes: 2}

  aclnnReplicationPad3d:
    extends: aclnnReplicationPad1d
    source: ops-math/conversion/pad_v3/op_api/aclnn_replication_pad3d.cpp
    let: {axes: 3}

  aclnnCircularPad2d:
    extends: aclnnReflectionPad2d
    source: ops-math/conversion/circular_pad/op_host/op_api/circular_pad_common.h
    types: {self: [f32, f16, bf16, i32, i8]}
    reference: pad(self, padding, "circular")

  aclnnCircularPad3d:
    extends: aclnnCircularPad2d
    source: ops-math/conversion/circular_pad/op_host/op_api/circular_pad_common.h
    let: {axes: 3}

  aclnnReflectionPad1dBackward:
    source: ops-math/conversion/pad_v3_grad_replicate/op_host/op_api/pad1d_backward_common.h
    params: {grad: tensor, self: tensor, padding: 'int[]', out: out tensor}
    types: {self: [floats, complex]}
    formats: same
    let: {axes: 1}
    require:
      - *dtype
      - *rank
      - *sides
      - {that: dtype(grad) == dtype(self), else: '`grad` must have dtype {dtype(self)}, got {dtype(grad)}'}
      - {that: 'prod(shape(self)[1:]) > 0', else: 'only the first axis of `self` may be empty, got {self}'}
      - that: axes != 2 or dtype(self) != bf16 or min(padding) >= 0 and (max(padding) <= 7 or max(padding[2:]) == 0)
        else: in bf16, each padding must be from 0 to 7, unless only the last axis is padded
    reference: gradient(grad, self, padding, "reflect")

  aclnnReflectionPad2dBackward:
    extends: aclnnReflectionPad1dBackward
    source: ops-math/conversion/pad_v3_grad_replicate/op_host/op_api/aclnn_pad2d_backward.cpp
    let: {axes: 2}

  aclnnReflectionPad3dBackward:
    extends: aclnnReflectionPad1dBackward
    source: ops-math/conversion/pad_v3_grad_replication/op_api/aclnn_pad3d_backward.cpp
    let: {axes: 3}

  aclnnReplicationPad1dBackward:
    extends: aclnnReflectionPad1dBackward
    reference: gradient(grad, self, padding, "replicate")

  aclnnReplicationPad2dBackward:
    extends: aclnnReflectionPad2dBackward
    reference: gradient(grad, self, padding, "replicate")

  aclnnReplicationPad3dBackward:
    extends: aclnnReflectionPad3dBackward
    reference: gradient(grad, self, padding, "replicate")

  aclnnCircularPad2dBackward:
    source: ops-math/conversion/circular_pad_grad/op_api/aclnn_circular_pad2d_backward.cpp
    params: {grad: 'T[*padded]', self: 'T[*sizes]', padding: 'int[]', out: 'out T[*sizes]'}
    types: {T: [f32, f16, bf16]}
    formats: same
    let: {axes: 2}
    require: [*rank, *sides]
    reference: gradient(grad, self, padding, "circular")

  aclnnCircularPad3dBackward:
    extends: aclnnCircularPad2dBackward
    source: ops-math/conversion/circular_pad_grad/op_api/aclnn_circular_pad3d_backward.cpp
    let: {axes: 3}
