format: 2
name: select
doc: The elements of `x` where `mask` is set. The emulator has this C function by itself, with no spec.
args:
  x: f32[N]
  mask: (bool)[N]
outputs:
  selected: {is: 'f32[N]', bounded: true}
aclnn:
  - name: aclnnMaskedSelect
    params: {x: tensor, mask: tensor, selected: tensor}
