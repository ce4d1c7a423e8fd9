format: 2
name: npu_score_heads
doc: Multiplies each query head by the key head of its group.
args: {query: 'f32[B, heads, D]', key: 'f32[B, key_heads, D]', heads: int}
keywords: {lengths: 'int[]?'}
outputs: {scores: 'f32[B, heads]'}
split_together:
  - {names: [heads, key_heads], parts: key_heads}
  - {names: [B, lengths], parts: B, when: D > 0}
reference: crate::score_heads
