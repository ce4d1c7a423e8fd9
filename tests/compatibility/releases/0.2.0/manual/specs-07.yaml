format: 2
name: npu_repeat
doc: Repeats each slice of `x` along `dim`, into `length` slices in all.
args: {x: 'f32[*sizes]', times: 'i64[N]', dim: int, length: size}
outputs:
  y:
    is: f32[*replace(sizes, dim, length)]
    repeats: {of: x, axis: dim, by: times, size: length}
reference: crate::repeat
