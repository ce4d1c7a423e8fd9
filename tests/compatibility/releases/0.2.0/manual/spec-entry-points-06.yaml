format: 2
name: npu_two_copies
doc: Copies `x` into the outputs that are asked for.
args: {x: 'f32[N]'}
keywords: {wanted: 'bool[2] = [true, true]'}
outputs:
  y1: {is: 'f32[N]', when: 'wanted[0]', else: []}
  y2: {is: 'f32[N]', when: 'wanted[1]', else: []}
reference: crate::two_copies
aclnn:
  - name: aclnnTwoCopies
    inherit: true
    params: {x: tensor, wanted: 'bool[2]', y1: tensor, y2: tensor}
    workarounds:
      - on: [before 9.2]
        when: wanted[1] and not wanted[0]
        pass: {wanted: '[true, false]', y1: y2, y2: y1}
