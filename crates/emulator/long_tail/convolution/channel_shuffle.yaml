format: 2
doc: Deals the channels of several groups in turn.
emulate:
  aclnnChannelShuffle:
    source: ops-math/conversion/transpose/op_api/aclnn_channel_shuffle.cpp
    params: {self: 'T[N, C, *rest{1..5}]', groups: int64, out: 'out T[N, C, *rest]'}
    types: {T: [floats, integers, bool, complex]}
    require:
      - {that: groups > 0 and C % groups == 0, else: '`groups` must divide the {C} channels, got {groups}'}
    dry_run: false
    reference: self.unflatten(1, [groups, self.shape[1] // groups]).transpose(1, 2).flatten(1, 2)
