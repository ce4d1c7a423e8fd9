format: 2
doc: Where values belong in a sorted sequence, and whether a number is in a tensor.
emulate:
  aclnnSearchSorted:
    source: &source ops-math/math/search_sorted/op_api/aclnn_searchsorted.cpp
    params:
      sequence: T[*sizes]
      self: tensor
      as_i32: bool
      right: bool
      sorter: i64[*sizes]?
      out: out position[*shape(self)]
    types: {T: &searchable [f32, f16, f64, integers], self: *searchable}
    let: &position {position: if as_i32 then i32 else i64}
    reference: torch.searchsorted(sequence, self, right=right, sorter=sorter)

  # The number passes through f32, and then takes the dtype of the sequence.
  aclnnSearchSorteds:
    source: *source
    params: {sequence: 'T[N]', self: scalar, as_i32: bool, right: bool, sorter: 'i64[N]?', out: 'out position[] | [1]'}
    types: {T: *searchable}
    let: *position
    reference: >-
      torch.searchsorted(sequence, torch.full(out.shape, float(self)).to(sequence.dtype), right=right, sorter=sorter)

  aclnnBucketize:
    source: ops-nn/index/bucketize_v2/op_api/aclnn_bucketize.cpp
    since: '9.1'
    chips: [950]
    params: {self: tensor, boundaries: 'T[N]', as_i32: bool, right: bool, out: 'out position[*shape(self)]'}
    types: {T: &bounded [f32, f16, bf16, integers], self: *bounded}
    let: *position
    reference: torch.bucketize(self, boundaries, right=right)

  aclnnIsInScalarTensor:
    source: ops-math/math/equal/op_api/aclnn_isin.cpp
    params: {element: scalar, candidates: tensor, assume_unique: bool, invert: bool, out: 'out (bool)[]'}
    types: {candidates: [floats, integers]}
    require:
      - {that: dtype(element) != bool, else: '`element` must not be a bool'}
    reference: (candidates == element).any() != invert
