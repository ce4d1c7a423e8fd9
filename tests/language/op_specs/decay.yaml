format: 2
name: decay_
doc: Multiplies each tensor of a list by `rate`, and sums what each held before.
args:
  parts: mut f32[M[i]] for i in n
  rate: float
outputs:
  parts: {returned: false}
  sums: f32[n]
  elements: int = sum(M[i] for i in n)
reference: crate::features::decay
aclnn:
  - name: aclnnDecay
    custom_package: true
    inherit: true
    params: {parts: 'tensor[]', rate: double, sums: tensor}
