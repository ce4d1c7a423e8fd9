format: 2
doc: Writes a run of positions into each entry of a batch, from a start of its own.
emulate:
  aclnnInplaceScatterUpdate:
    source: ops-nn/index/scatter/op_api/aclnn_scatter_update.cpp
    params: {self: 'mut T[*sizes{1..8}]', indices: 'I[*starts{0..2}]', updates: 'T[*given{rank(self)}]', axis: int64}
    types:
      T: {all: [f32, f16, bf16, i32, i8], 950: [u8], 950 since 9.0: [float8s]}
      I: [i32, i64]
    require:
      - {that: numel(self) > 0 and numel(indices) > 0 and numel(updates) > 0, else: no tensor may be empty}
      - {that: 'rank(indices) > 0 or given[0] == 1', else: 'one start serves one update, got {given[0]}'}
    dry_run: false
    reference: update_batch(self, indices, updates, axis)

  aclnnScatterList:
    source: ops-nn/index/scatter_list/docs/aclnnScatterList.md
    since: '8.5'
    params:
      self: mut T[*sizes] for i in n
      indices: I[n] | [n, 2]
      updates: T[n, *given{len(sizes)}]
      mask: u8[n]?
      reduction: str?
      axis: int64
    types: {T: [f32, f16, bf16, i8, i16, i32, u8, u16, u32], I: [i32, i64]}
    require:
      - {that: not reduction or reduction == "update", else: '`reduction` must be update, got {reduction}'}
      - {that: 'wrap(axis, rank(updates)) > 0', status: 561002, else: '`axis` must not be that of the list'}
    dry_run: false
    reference: update_list(self, indices, updates, mask, axis)
