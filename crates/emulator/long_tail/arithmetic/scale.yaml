format: 2
doc: A product with a factor that covers some axes, plus a bias like it.
emulate:
  aclnnScale:
    source: ops-math/math/scale/op_api/aclnn_scale.cpp
    params:
      self: T[*sizes]
      scale: T[*covered]
      bias: T[*covered]?
      axis: int64
      axes: int64
      from_blob: bool
      out: out T[*sizes]
    types: {T: [f32, f16, bf16]}
    let:
      start: wrap(axis, rank(self))
      count: if not from_blob then rank(scale) else if axes == -1 then rank(self) - start else axes
      is_single: numel(scale) == 1 and (if from_blob then axes == 0 else count <= 1)
    require:
      - {that: axes >= -1, else: '`axes` must be at least -1, got {axes}'}
      - that: is_single or start + count <= rank(self) and covered == [sizes[start + i] for i in count]
        else: '`scale` must have {count} sizes of {sizes} from axis {start}, got {covered}'
    reference: scaled(self, scale, bias, axis)
