format: 2
name: npu_mish
doc: An activation.
imported: true
args: {self: tensor}
outputs: {out: 'dtype(self)[*shape(self)]'}
aclnn:
  - name: aclnnMish
    params: {self: tensor, out: tensor}
