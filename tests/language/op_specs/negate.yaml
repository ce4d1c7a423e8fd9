format: 2
name: negate
doc: Changes each sign. It first had only `y`, and the first C function.
args: {x: 'f32[N]'}
keywords: {with_signs: bool = false}
outputs:
  y: {is: 'f32[N]', may_alias: [x]}
  was_negative: {is: '(bool)[N]', when: with_signs, else: none, added: true, compare: exact}
reference: crate::features::negate
aclnn:
  - name: aclnnNegate
    custom_package: true
    when: not with_signs
    inherit: true
    params: {x: tensor, y: tensor}
  - name: aclnnNegateV2
    custom_package: true
    inherit: true
    params: {x: tensor, with_signs: bool, y: tensor, was_negative: 'tensor?'}
