format: 2
name: npu_add_bias
doc: Adds `bias` to each row.
types: {T: [f16, f32]}
args: {x: 'T[*rows, D]', bias: 'T[D]'}
outputs: {y: 'T[*rows, D]'}
split: [rows]
reference: {elementwise: crate::add, cpu: crate::cpu::add, constants: [1], dtype: T, scalar_dtype: f32}
