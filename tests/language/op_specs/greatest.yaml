format: 2
name: greatest
doc: The greatest value. `least` has the same C function.
args: {x: 'f32[N]'}
require: [{that: N > 0, else: '`x` must not be empty'}]
outputs: {value: 'f32[]'}
reference: crate::features::greatest
aclnn:
  - name: aclnnExtreme
    custom_package: true
    inherit: true
    params:
      x: tensor
      which: int64 = 1
      block_size: {is: int64 = 128, any: true}
      value: tensor
