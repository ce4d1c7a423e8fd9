format: 2
doc: An older name for the bitwise conjunction of tensors.
emulate:
  aclnnBitwiseAndTensorOut:
    source: ops-math/math/bitwise_and/op_api/aclnn_bitwiseand.cpp
    since: '8.5'
    params: {self: tensor, other: tensor, out: out tensor}
    types: {self|other: [integers, bool, u16]}
    formats: same
    let: {common: 'cann_promote(dtype(self), dtype(other))'}
    require:
      - {that: 'can_cast(common, dtype(out))', else: 'a result of {common} cannot become {dtype(out)}'}
    reference: self.long() & other.long()
    in_place: aclnnInplaceBitwiseAndTensorOut
