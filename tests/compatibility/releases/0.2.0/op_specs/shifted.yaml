format: 2
name: shifted
doc: Imported from op-plugin's `shifted(Tensor self, Scalar by, *, Scalar times=1) -> Tensor`.
imported: true
args:
  self: tensor
  by: scalar
keywords:
  times: scalar = 1
outputs:
  out: result_type(self, by)[*shape(self)]
aclnn:
  # Unconfirmed: these C types are inferred. The feature `bindgen` checks them.
  - name: aclnnAdds
    params:
      self: tensor
      by: scalar
      times: scalar
      out: tensor
