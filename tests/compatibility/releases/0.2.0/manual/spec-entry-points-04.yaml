format: 2
name: npu_total
doc: The sum of all elements.
types: {T: [floats, integers]}
args: {x: 'T[*sizes]'}
outputs: {out: 'T[]'}
reference: crate::total
aclnn:
  - name: aclnnTotal
    inherit: true
    params: {x: tensor, out: tensor}
    types:
      x|out: {all: [floats, not f64, i32, complex], A2|A3: [i64]}
    casts: [out]
    reshapes: [out]
    idle: numel(x) == 0 and numel(out) == 0
    formats: plain
