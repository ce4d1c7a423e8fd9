format: 2
doc: Copies of a tensor in another shape.
emulate:
  aclnnExpand:
    source: ops-math/math/expand/op_api/aclnn_expand.cpp
    params: {self: 'T[*given]', sizes: 'int[]', out: 'out T[*expanded]'}
    types: {T: [f32, f16, bf16, i32, i64, i8, u8, bool]}
    require:
      - {that: len(sizes) >= rank(self), else: '`sizes` must have at least {rank(self)} entries, got {sizes}'}
    reference: self.expand(sizes)

  aclnnFlatten:
    source: ops-math/conversion/flatten/op_host/op_api/aclnn_flatten.cpp
    params: {self: 'T[*sizes]', axis: int64, out: 'out T[prod(sizes[:start]), prod(sizes[start:])]'}
    types: {T: [f32, f16, bf16, integers, wide_unsigned, bool]}
    let: {start: 'wrap(axis, rank(self))'}
    dry_run: false
    reference: self.view(out.shape)

  aclnnDiag:
    source: ops-math/conversion/diag_v2/op_api/aclnn_diag.cpp
    params: {self: 'T[*sizes]', diagonal: int64, out: 'out T[*result]'}
    types: {T: [floats, integers, bool, c64]}
    idle: numel(self) == 0 and diagonal == 0
    reference: self.diag(diagonal)

  aclnnConfusionTranspose:
    source: ops-math/conversion/confusion_transpose_d/op_api/aclnn_confusion_transpose.cpp
    since: '9.0'
    chips: [950]
    params: {self: 'T[*given]', axes: 'int[]', sizes: 'int[]', transpose_first: bool, out: 'out T[*result]'}
    types: {T: [f32, f16, bf16, integers, wide_unsigned]}
    reference: self.permute(axes).reshape(sizes) if transpose_first else self.view(sizes).permute(axes)
