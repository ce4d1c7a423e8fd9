format: 2
name: times
doc: Multiplies `x` by `other`, or by itself. C always takes two tensors.
args: {x: 'f32[N]', other: 'f32[N]?'}
outputs: {y: 'f32[N]'}
reference: crate::features::times
aclnn:
  - name: aclnnTimes
    custom_package: true
    params: {x: 'f32[N]', other: 'f32[N] = other ?? x', y: 'f32[N]'}
