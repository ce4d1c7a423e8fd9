format: 2
doc: What a step of an LSTM does after its two products, and the gradients. The gates are in PyTorch's order.
emulate:
  aclnnThnnFusedLstmCell:
    source: ops-nn/rnn/thnn_fused_lstm_cell/op_api/aclnn_thnn_fused_lstm_cell.cpp
    since: '9.0'
    chips: [A2, A3]
    params:
      input_gates: T[B, 4 * H]
      hidden_gates: T[B, 4 * H]
      cx: T[B, H]
      input_bias: T[4 * H]?
      hidden_bias: T[4 * H]?
      hy: out T[B, H]
      cy: out T[B, H]
      gates: out T[B, 4 * H]
    types: {T: [f32, f16]}
    require:
      - {that: input_bias and hidden_bias or not (input_bias or hidden_bias), status: 161001, else: give both biases or neither}
    dry_run: false
    reference: forward(input_gates + hidden_gates + (0 if input_bias is None else input_bias + hidden_bias), cx)

  aclnnThnnFusedLstmCellBackward:
    source: ops-nn/rnn/thnn_fused_lstm_cell_grad/op_api/aclnn_thnn_fused_lstm_cell_backward.cpp
    since: '9.0'
    chips: [A2, A3]
    params:
      grad_hy: tensor?
      grad_cy: tensor?
      cx: T[B, H]
      cy: T[B, H]
      gates: T[B, 4 * H]
      has_bias: bool
      grad_gates: out T[B, 4 * H]
      grad_cx: out T[B, H]
      grad_bias: out tensor
    types: {T: [f32, f16]}
    formats: nd
    require:
      - {that: 'not grad_hy or dtype(grad_hy) == T and shape(grad_hy) == [B, H]', else: '`grad_hy` must be like {cy}'}
      - {that: 'not grad_cy or dtype(grad_cy) == T and shape(grad_cy) == [B, H]', else: '`grad_cy` must be like {cy}'}
      - {that: 'dtype(grad_bias) == T and (not has_bias or shape(grad_bias) == [4 * H])', else: '`grad_bias` must be {4 * H} values of {T}'}
    dry_run: false
    reference: wanted([True, True, has_bias], backward(grad_hy, grad_cy, cx, cy, gates))
