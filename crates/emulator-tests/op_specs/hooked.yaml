# yaml-language-server: $schema=../../../op_specs/schema.json
name: hooked
doc: Runs the test's hook, and then adds 1.
args:
  x: f32[*sizes]
outputs:
  y: f32[*sizes]
reference: crate::reference
aclnn:
  - name: aclnnHooked
    custom_package: true
    params: {x: 'f32[*sizes]', y: 'f32[*sizes]'}
