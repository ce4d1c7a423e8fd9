format: 2
doc: >-
  LSTM and GRU layers over whole sequences, and their gradients. With `batch_sizes`, the input is padded, and its first two
  axes are merged. A backward computes the gates again, and does not read those that were saved.
emulate:
  aclnnLSTM:
    source: ops-nn/rnn/dynamic_rnn/op_api/aclnn_lstm.cpp
    since: '9.0'
    params:
      input: T[*leading{1..2}, I]
      params: T[*sizes[i]] for i in count
      hx: tensor[]?
      batch_sizes: i64[steps]?
      has_bias: bool
      layers: int64
      dropout: double
      train: bool
      bidirectional: bool
      batch_first: bool
      output: out T[*positions{2}, width]
      hy: out T[runs, B, H]
      cy: out T[runs, B, H]
      input_gates: out tensor[]?
      candidates: out tensor[]?
      forget_gates: out tensor[]?
      output_gates: out tensor[]?
      hidden: out tensor[]?
      cells: out tensor[]?
      squashed_cells: out tensor[]?
    types: &types {T: [f32, f16]}
    let: &lstm
      gates: 4
      directions: &directions if bidirectional then 2 else 1
      each: &each if has_bias then 4 else 2
    idle: numel(input) == 0
    require:
      - &layers {that: layers > 0 and runs == layers * directions, else: 'there must be a state for each of {layers} layers and {directions} directions'}
      - &count {that: count == runs * each, else: '`params` must have {runs * each} tensors, got {count}'}
      - &params
        that: >-
          all(sizes[i] == (if i % each > 1 then [gates * H] else if i % each == 1 then [gates * H, H]
          else [gates * H, if i < directions * each then I else directions * H]) for i in count)
        else: '`params` must be the weights and biases for {I} inputs and {H} hidden values'
      - &input
        that: 'if batch_sizes then leading == [steps * B] else len(leading) == 2 and leading[if batch_first then 0 else 1] == B'
        else: '`input` must have a batch of {B} at each step, got {input}'
      - &output
        that: width == directions * H and positions == (if batch_sizes then [steps, B] else leading)
        else: '`output` must have {directions * H} values for each step of {input}, got {output}'
      - &dropout {that: dropout == 0 or layers == 1 or not train, unreliable: true, else: CANN ignores `dropout`}
      - {that: not hx or len(hx) == 2, else: '`hx` must have 2 tensors'}
      - that: not train or input_gates and candidates and forget_gates and output_gates and hidden and cells and squashed_cells
        status: 161001
        else: training needs the lists of gates and states
    dry_run: false
    reference: >-
      forward(lstm_step, input, hx or [torch.zeros(hy.shape)] * 2, params, batch_sizes, bidirectional, batch_first, train)

  aclnnLstmBackward:
    source: ops-nn/rnn/single_layer_lstm_grad/op_api/aclnn_lstm_backward.cpp
    since: '9.0'
    params:
      input: T[*leading{1..2}, I]
      hx: T[runs, B, H] for i in states
      params: T[*sizes[i]] for i in count
      grad: tensor?
      grad_hy: T[runs, B, H]?
      grad_cy: T[runs, B, H]?
      input_gates: tensor[]
      candidates: tensor[]
      forget_gates: tensor[]
      output_gates: tensor[]
      hidden: tensor[]
      cells: tensor[]
      squashed_cells: tensor[]
      batch_sizes: i64[steps]?
      has_bias: bool
      layers: int64
      dropout: double
      train: bool
      bidirectional: bool
      batch_first: bool
      # CANN ignores it.
      mask: bool[]?
      grad_input: out T[*leading, I]
      grad_hx: out T[runs, B, H]
      grad_cx: out T[runs, B, H]
      grad_params: out T[*sizes[i]] for i in count
    types: *types
    let: *lstm
    idle: numel(input) == 0
    require:
      - *layers
      - *count
      - *params
      - *input
      - {that: not grad or numel(grad) == prod(leading) * directions * H, else: '`grad` must have {directions * H} values for each step of {input}'}
      - {that: states == 2, else: '`hx` must have 2 tensors'}
    dry_run: false
    reference: backward(lstm_step, [grad, grad_hy, grad_cy], input, hx, params, batch_sizes, bidirectional, batch_first)

  aclnnGRU:
    source: ops-nn/rnn/gru/op_api/aclnn_gru.cpp
    since: '9.2'
    chips: [A2, A3]
    params:
      input: T[*leading{1..2}, I]
      params: T[*sizes[i]] for i in count
      hx: tensor?
      batch_sizes: i64[steps]?
      has_bias: bool
      layers: int64
      dropout: double
      train: bool
      bidirectional: bool
      batch_first: bool
      output: out T[*positions{2}, width]
      hy: out T[runs, B, H]
      reset_gates: out tensor[]?
      update_gates: out tensor[]?
      candidates: out tensor[]?
      hidden_products: out tensor[]?
      hidden: out tensor[]?
    types: *types
    let: &gru {gates: 3, directions: *directions, each: *each}
    idle: numel(input) == 0
    require:
      - {that: not batch_sizes, else: '`batch_sizes` must be null'}
      - {that: not hx or dtype(hx) == T and shape(hx) == shape(hy), else: '`hx` must be like {hy}'}
      - *layers
      - *count
      - *params
      - *input
      - *output
      - *dropout
      - that: not train or reset_gates and update_gates and candidates and hidden_products and hidden
        status: 161001
        else: training needs the lists of gates and states
    dry_run: false
    reference: >-
      forward(gru_step, input, [torch.zeros(hy.shape) if hx is None else hx], params, None, bidirectional, batch_first, train)

  aclnnGRUBackward:
    source: ops-nn/rnn/gru_grad/op_api/aclnn_gru_backward.cpp
    since: '9.2'
    chips: [A2, A3]
    params:
      input: T[*leading{1..2}, I]
      params: T[*sizes[i]] for i in count
      hx: T[runs, B, H]
      grad: tensor
      grad_hy: T[runs, B, H]
      reset_gates: tensor[]
      update_gates: tensor[]
      candidates: tensor[]
      hidden_products: tensor[]
      hidden: tensor[]
      batch_sizes: i64[steps]?
      has_bias: bool
      layers: int64
      bidirectional: bool
      batch_first: bool
      grad_input: out T[*leading, I]
      grad_hx: out T[runs, B, H]
      grad_params: out T[*sizes[i]] for i in count
    types: *types
    let: *gru
    idle: numel(input) == 0
    require:
      - {that: not batch_sizes, lacks: true, else: packed sequences are not emulated}
      - *layers
      - *count
      - *params
      - *input
      - {that: numel(grad) == prod(leading) * directions * H, else: '`grad` must have {directions * H} values for each step of {input}'}
    dry_run: false
    reference: backward(gru_step, [grad, grad_hy], input, [hx], params, None, bidirectional, batch_first)
