format: 2
doc: The gradients of operators that repeat elements.
emulate:
  aclnnUnfoldGrad:
    source: ops-math/conversion/unfold_grad/op_api/aclnn_unfold_grad.cpp
    since: '8.5'
    params: {grad: tensor, sizes: 'int[]', dim: int64, size: int64, step: int64, out: out tensor}
    types: {grad|out: [floats, integers, bool, complex]}
    require:
      # Where CANN lacks the function, torch_npu computes these on the CPU. Such programs keep working.
      - that: dtype(grad) in [f32, f16, bf16] and rank(out) > 0
        unreliable: true
        else: the chip takes only f32, f16 and bf16, and an `out` with an axis
    reference: aten.unfold_backward(grad.view_as(torch.empty(sizes).unfold(dim, size, step)), sizes, dim, size, step)

  aclnnRepeatInterleaveGrad:
    source: ops-nn/index/repeat_interleave_grad/docs/aclnnRepeatInterleaveGrad.md
    since: '8.5'
    params: {grad: 'T[*sizes]', repeats: 'I[*counts{0..1}]', axis: int64, out: 'out T[*summed]'}
    types: {T: [f32, f16, bf16], I: [i32, i64]}
    require:
      - {that: 'distinct_axes([axis], rank(grad))', else: '`grad` has no axis {axis}'}
      - {that: numel(repeats) > 0, else: '`repeats` must not be empty'}
    strided: []
    dry_run: false
    reference: sums_of_runs(grad, repeats.flatten(), axis).reshape(out.shape)
