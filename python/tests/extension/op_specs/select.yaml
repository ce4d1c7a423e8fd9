format: 2
name: select
doc: The elements of `x` where `mask` is set.
args:
  x: f32[N]
  mask: (bool)[N]
outputs:
  selected: {is: 'f32[N]', bounded: true}
reference: crate::reference::select
aclnn:
  - name: aclnnMaskedSelect
    params: {x: tensor, mask: tensor, selected: tensor}
samples:
  sizes: [{N: 9}]
