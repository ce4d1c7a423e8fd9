format: 2
doc: The greatest value of each window over two axes, with the attributes of ONNX.
emulate:
  aclnnMaxPool:
    source: ops-nn/pooling/max_pool_v3/op_api/aclnn_max_pool.cpp
    params:
      self: tensor
      kernel: int[]
      strides: int[]
      auto_pad: int64
      pads: int[]
      dilations: int[]
      ceil_mode: int64
      out: out tensor
    types: {self: {all: [f32, f16], 950: [bf16, integers, u16]}}
    formats: same
    require:
      - {that: dtype(out) == dtype(self), else: '`out` must have dtype {dtype(self)}, got {dtype(out)}'}
      - {that: 'rank(self) in [3, 4] and prod(shape(self)[-3:]) > 0', else: '`self` must be images that are not empty, got {self}'}
      - {that: auto_pad == 0, else: '`auto_pad` must be 0'}
      - {that: 'len(kernel) in [1, 2] and len(strides) <= 2', else: '`kernel` must have 1 or 2 entries, and `strides` at most 2'}
      - {that: 'len(pads) in [0, 1, 2, 4] and len(dilations) in [0, 1, 2, 4]', else: '`pads` and `dilations` must have 0, 1, 2 or 4 entries'}
      - {that: 'all(dilations[i] == 1 for i in len(dilations))', else: '`dilations` must be 1, got {dilations}'}
    reference: max_pool(self, kernel, strides or [1], pads or [0], ceil_mode != 0)
