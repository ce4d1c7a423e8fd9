format: 1
name: shift
doc: Adds `by`. C gets twice that, a binding which the emulator cannot undo.
args: {x: 'f32[N]'}
keywords: {by: int = 1}
outputs: {y: 'f32[N]'}
reference: crate::features::shift
aclnn:
  - name: aclnnShift
    custom_package: true
    params:
      x: f32[N]
      twice: int64 = by * 2
      y: f32[N]
