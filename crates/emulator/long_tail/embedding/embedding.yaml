format: 2
doc: Bags of embeddings, and a bound on the norms of those that are used.
emulate:
  aclnnEmbeddingBag:
    source: ops-nn/index/embedding_bag/op_api/aclnn_embedding_bag.cpp
    params:
      weight: T[rows, D]
      indices: tensor
      offsets: tensor
      scale_grad_by_freq: bool
      mode: int64
      sparse: bool
      sample_weights: T[*samples{1..2}]?
      has_last_offset: bool
      padding_idx: int64
      out: out T[bags, D]
      bag_of_index: out tensor
      bag_sizes: out tensor
      max_indices: out tensor
    types: {T: [f32, f16, bf16], indices|offsets: [integers], bag_of_index|bag_sizes|max_indices: [i32, i64]}
    let: {is_max: 'not (mode in [0, 1])'}
    require:
      - {that: 'dtype(indices) in [i32, i64] or dtype(offsets) in [i32, i64]', else: '`indices` or `offsets` must have 32 bits or more'}
      - {that: rank(indices) <= 1 and len(samples) <= 1, on: [A2, A3], else: '`indices` and `sample_weights` must have one axis'}
      - {that: rank(indices) <= 2 and rank(offsets) <= 1, else: '`indices` can have two axes and `offsets` one, got {indices} and {offsets}'}
      - {that: not sample_weights or mode == 0, on: [A2, A3], else: '`sample_weights` needs the `mode` 0, for a sum'}
      - {that: not sample_weights or mode == 0, lacks: true, else: '`sample_weights` is emulated only for a sum'}
      - {that: not sample_weights or prod(samples) == numel(indices), else: '`sample_weights` must have {numel(indices)} elements'}
      - {that: 'bags == numel(offsets) - (if has_last_offset then 1 else 0)', else: '`out` must have a row for each bag, got {out}'}
      - {that: 'rank(bag_of_index) <= 1 and numel(bag_of_index) in [0, numel(indices)]', else: '`bag_of_index` must be empty or have {numel(indices)} elements'}
      - {that: 'shape(bag_sizes) == [bags]', on: [A2, A3], else: '`bag_sizes` must have {bags} elements'}
      - {that: 'shape(bag_sizes) == [numel(offsets)]', on: [950], else: '`bag_sizes` must have {numel(offsets)} elements'}
      - {that: 'not is_max or shape(max_indices) == [bags, D]', else: '`max_indices` must have the shape of `out`'}
      - {that: 'is_max or shape(max_indices) == [bags]', on: [A2, A3], else: '`max_indices` must have {bags} elements'}
    # With no indices CANN's source writes nothing either, but torch_npu's callers count on zeros.
    idle: numel(weight) == 0 or numel(offsets) == 0
    dry_run: false
    reference: >-
      embedding_bag(weight, indices.flatten().long(), offsets.flatten().long(), mode, sample_weights, has_last_offset, padding_idx,
      bag_of_index, bag_sizes)

  aclnnEmbeddingRenorm:
    source: ops-nn/norm/renorm/op_api/aclnn_embedding_renorm.cpp
    params: {self: 'mut T[rows, D]', indices: tensor, max_norm: double, p: double}
    types: {T: [f32, f16, bf16], indices: [i32, i64]}
    formats: plain
    idle: numel(self) == 0 or numel(indices) == 0
    dry_run: false
    reference: aten.embedding_renorm_(self, indices, max_norm, p)
