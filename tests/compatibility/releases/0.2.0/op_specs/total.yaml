format: 2
name: total
doc: Imported from op-plugin's `total(Tensor self, int[1] axes=[], bool keep=False, *, ScalarType? dtype=None) -> Tensor`.
imported: true
args:
  self: tensor
  axes: int[] = []
  keep: bool = false
keywords:
  dtype: dtype? = none
let:
  wide: if is_integer(dtype(self)) or dtype(self) == bool then i64 else dtype(self)
  chosen: dtype ?? wide
outputs:
  out: chosen[*reduce(shape(self), axes, keep)]
aclnn:
  # Unconfirmed: these C types are inferred. The feature `bindgen` checks them.
  - name: aclnnReduceSum
    params:
      self: tensor
      axes: int[]
      keep: bool
      chosen: dtype
      out: tensor
