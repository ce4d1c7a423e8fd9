format: 2
doc: Packs tensors for a reduce-scatter, as FSDP does with its gradients.
emulate:
  aclnnChunkCat:
    source: ops-math/conversion/chunk_cat/op_api/aclnn_chunk_cat.cpp
    since: '9.0'
    params: {tensors: 'tensor[]', dim: int64, chunks: int64, out: out tensor}
    types: {tensors|out: [f32, f16, bf16]}
    formats: plain
    require:
      - {that: dim == 0, else: '`dim` must be 0, got {dim}'}
      - {that: 'dtype(tensors[0]) != f32 or dtype(out) == f32', else: 'f32 tensors need an f32 `out`, got {dtype(out)}'}
    reference: torch._chunk_cat(tensors, dim, chunks)
