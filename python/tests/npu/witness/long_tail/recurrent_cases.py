import torch
from long_tail.evaluation import Case
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence


def differentiated(x, kind, input, states, **options):
    """A module's results on 3 inputs and 4 hidden values, and every gradient."""
    layer = getattr(torch.nn, kind)(3, 4, **options).to(input.device)
    for param in layer.parameters():
        param.data = x(*param.shape) / 2
    leaves = [tensor.requires_grad_() for tensor in [input, *states]]
    results = layer(input, states[0] if kind == "GRU" else states)
    results = [results[0], *results[1]] if kind == "LSTM" else results
    grads = [x(*result.shape) for result in results]
    return *results, *torch.autograd.grad(results, [*leaves, *layer.parameters()], grads)


def two_layers(x):
    """An input of 3 steps and 2 sequences, the states, and bidirectional weights."""
    params = [x(16, columns) / 2 for columns in [3, 4, 3, 4, 8, 4, 8, 4]]
    return x(3, 2, 3), [x(4, 2, 4), x(4, 2, 4)], params


def padded(aclnn, x, input, states, params):
    """The second sequence has one step."""
    sizes = torch.tensor([2, 1, 1], device=input.device)
    options = False, 2, 0.0, False, True, False
    outputs = x(3, 2, 8), x(4, 2, 4), x(4, 2, 4), *[None] * 7
    return aclnn(
        "aclnnLSTM",
        input.flatten(0, 1),
        params,
        states,
        sizes,
        *options,
        *outputs,
        gives=[10, 11, 12],
    )


def packed(input, states, params):
    sequences = pack_padded_sequence(input, [3, 1])
    output, *last = torch.lstm(*sequences[:2], states, params, False, 2, 0.0, False, True)
    return pad_packed_sequence(sequences._replace(data=output))[0], *last


def cell(from_input, from_hidden, state, *biases):
    """The whole step, with weights that only pass the products on."""
    weights = torch.eye(12), torch.zeros(12, 3)
    return torch.lstm_cell(from_input + from_hidden, [state, state], *weights, *biases)


CASES = [
    Case(
        "aclnn('aclnnGRU', x(2, 1, 3), [x(6, 3), x(6, 2)], None, None, False, 1, 0.0, False, False, False, x(2, 1, 2), x(1, 1, 2), *[None] * 5, gives=[10, 11])",
        expected="torch.gru(x(2, 1, 3), torch.zeros(1, 1, 2), [x(6, 3), x(6, 2)], False, 1, 0, False, False, False)",
    ),
    Case("differentiated(x, 'LSTM', x(5, 2, 3), [x(1, 2, 4), x(1, 2, 4)])"),
    Case("differentiated(x, 'LSTM', x(2, 5, 3), [x(1, 2, 4), x(1, 2, 4)], batch_first=True)"),
    Case(
        "torch.lstm(x(5, 2, 3), [x(1, 2, 4), x(1, 2, 4)], [x(16, 3), x(16, 4), x(16), x(16)], True, 1, 0, False, False, False)",
        torch.float16,
    ),
    Case("padded(aclnn, x, *two_layers(x))", expected="packed(*two_layers(x))"),
    Case("differentiated(x, 'GRU', x(5, 2, 3), [x(1, 2, 4)], bias=False)"),
    Case(
        "differentiated(x, 'GRU', x(2, 3, 3), [x(4, 2, 4)], num_layers=2, bidirectional=True, batch_first=True)"
    ),
    *[
        Case(
            f"grads(lambda *a: {result.format('aten._thnn_fused_lstm_cell')}, {inputs})",
            expected=f"grads(lambda *a: {result.format('cell')}, {inputs})",
        )
        for result, inputs in [
            ("torch.cat({}(*a)[:2])", "x(2, 12), x(2, 12), x(2, 3), x(12), x(12)"),
            ("{}(*a)[1]", "x(2, 12), x(2, 12), x(2, 3)"),
        ]
    ],
    Case(
        "torch.gru(x(5, 2, 3), x(1, 2, 4), [x(12, 3), x(12, 5)], False, 1, 0, False, False, False)",
        says="`params` must be the weights",
    ),
]
