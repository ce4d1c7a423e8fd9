# yaml-language-server: $schema=../../../op_specs/schema.json
name: scaled
doc: Multiplies by a factor, under the names of other operators and with another prototype.
args:
  x: f32[*sizes]
  factor: float
outputs:
  y: f32[*sizes]
reference: crate::scaled::reference
aclnn:
  # Built in as a fused operator.
  - name: aclnnRmsNorm
    custom_package: true
    params: {x: 'f32[*sizes]', factor: double, y: 'f32[*sizes]'}
  # Built in as a core operator.
  - name: aclnnAdd
    custom_package: true
    params: {x: 'f32[*sizes]', factor: double, y: 'f32[*sizes]'}
  # Built in, and missing from the older releases.
  - name: aclnnLeftShift
    custom_package: true
    params: {x: 'f32[*sizes]', factor: double, y: 'f32[*sizes]'}
  # Not built in.
  - name: aclnnScaled
    custom_package: true
    params: {x: 'f32[*sizes]', factor: double, y: 'f32[*sizes]'}
