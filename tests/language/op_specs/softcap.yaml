format: 2
name: softcap
doc: '`cap * tanh(x / cap)`, which only the 950 has a kernel for.'
types: {T: [f16, f32]}
args:
  x: T[*sizes]
  cap: float = 2.0
outputs:
  y: T[*sizes]
reference: crate::composed::softcap_reference
composed: crate::composed::softcap
aclnn:
  - name: aclnnSoftcap
    custom_package: true
    chips: [950]
    inherit: true
    params: {x: tensor, cap: double, y: tensor}
samples:
  sizes: [{sizes: [3, 5]}, {sizes: []}]
