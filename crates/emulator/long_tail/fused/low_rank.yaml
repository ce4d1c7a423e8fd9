format: 2
doc: Adds to each row the low-rank update of its adapter.
emulate:
  aclnnAddLora:
    source: ops-math/math/add_lora
    chips: [A2]
    params:
      y: mut f16[B, width]
      x: f16[B, K]
      up: f16[adapters, layers, N, R]
      indices: i32[B]
      down: f16[adapters, layers, R, K]?
      layer: int64
      scale: double
      start: int64
      count: int64
      # The kernel writes `y`, and that is where torch_npu reads the result.
      out: f16[B, width]
    require:
      - {that: layer >= 0 and layer < layers, else: '`layer` must be below {layers}, got {layer}'}
      - {that: down or K == R, else: 'without `down`, a row of `x` must have {R} values, got {K}'}
      - {that: start >= 0 and start + count <= width, else: '{count} columns from {start} do not fit in {width}'}
      - {that: count == N, lacks: true, else: 'only a `count` of all {N} columns of the update is emulated, got {count}'}
      - {that: max(indices) < adapters, else: 'each index must be below {adapters}'}
    dry_run: false
    reference: add_lora(y, x, up[:, layer], indices, None if down is None else down[:, layer], scale, start)
