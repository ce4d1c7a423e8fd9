"""PyTorch's layers do not give the gates, which CANN saves. A run is one direction of one layer."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor
from torch.nn.functional import linear

# From the two products and the state: the new state, hidden values first, and what CANN saves.
Step = Callable[[Tensor, Tensor, list[Tensor]], tuple[list[Tensor], list[Tensor]]]


def lstm_step(
    from_input: Tensor, from_hidden: Tensor, state: list[Tensor]
) -> tuple[list[Tensor], list[Tensor]]:
    enter, forget, new, leave = (from_input + from_hidden).chunk(4, -1)
    enter, forget, new, leave = enter.sigmoid(), forget.sigmoid(), new.tanh(), leave.sigmoid()
    cell = forget * state[1] + enter * new
    squashed = cell.tanh()
    hidden = leave * squashed
    return [hidden, cell], [enter, new, forget, leave, hidden, cell, squashed]


def gru_step(
    from_input: Tensor, from_hidden: Tensor, state: list[Tensor]
) -> tuple[list[Tensor], list[Tensor]]:
    reset, update, _ = (from_input + from_hidden).sigmoid().chunk(3, -1)
    product = from_hidden.chunk(3, -1)[2]
    new = (from_input.chunk(3, -1)[2] + reset * product).tanh()
    hidden = new.lerp(state[0], update)
    return [hidden], [reset, update, new, product, hidden]


def stacked(rows: Sequence[Sequence[Tensor]]) -> list[Tensor]:
    return [torch.stack(column) for column in zip(*rows, strict=True)]


def run(
    step: Step,
    input: Tensor,
    state: list[Tensor],
    params: Sequence[Tensor],
    is_live: Tensor,
    is_reversed: bool,
) -> tuple[list[Tensor], list[Tensor]]:
    """The last state; and over all steps the output, then what is saved."""
    from_input = linear(input, *params[::2]).unbind()
    rows = {}
    for at in sorted(range(len(input)), reverse=is_reversed):
        new, saved = step(from_input[at], linear(state[0], *params[1::2]), state)
        state = [fresh.where(is_live[at], old) for fresh, old in zip(new, state, strict=True)]
        rows[at] = [new[0].where(is_live[at], 0), *saved]
    return state, stacked([rows[at] for at in range(len(input))])


def layers(
    step: Step,
    input: Tensor,
    states: Sequence[Tensor],
    params: Sequence[Tensor],
    batch_sizes: Tensor | None,
    bidirectional: bool,
    batch_first: bool,
) -> tuple[list[Tensor], list[list[Tensor]]]:
    """The output and the last states; and of each thing that is saved, a tensor for each run."""
    runs, batch, _ = states[0].shape
    if any(state.shape != states[0].shape for state in states):
        raise ValueError("the tensors of `hx` must have one shape")
    is_transposed = batch_first and batch_sizes is None
    input = input.transpose(0, 1) if is_transposed else input.view(-1, batch, input.shape[-1])
    if batch_sizes is None:
        batch_sizes = torch.full([len(input)], batch)
    is_live = (torch.arange(batch) < batch_sizes[:, None])[..., None]
    directions, each = 1 + bidirectional, len(params) // runs
    last, outputs, saved = [], [], []
    for at in range(runs):
        own, first = params[at * each : (at + 1) * each], [state[at] for state in states]
        state, (output, *gates) = run(step, input, first, own, is_live, at % directions == 1)
        last.append(state)
        outputs.append(output)
        saved.append(gates)
        if (at + 1) % directions == 0:
            input = torch.cat(outputs[-directions:], -1)
    output = input.transpose(0, 1) if is_transposed else input
    return [output, *stacked(last)], [list(kind) for kind in zip(*saved, strict=True)]


def forward(
    step: Step,
    input: Tensor,
    states: list[Tensor],
    params: list[Tensor],
    batch_sizes: Tensor | None,
    bidirectional: bool,
    batch_first: bool,
    train: bool,
) -> tuple[Tensor | list[Tensor] | None, ...]:
    results, saved = layers(step, input, states, params, batch_sizes, bidirectional, batch_first)
    return *results, *[kind if train else None for kind in saved]


def backward(
    step: Step,
    grads: list[Tensor | None],
    input: Tensor,
    states: list[Tensor],
    params: list[Tensor],
    batch_sizes: Tensor | None,
    bidirectional: bool,
    batch_first: bool,
) -> tuple[Tensor | list[Tensor], ...]:
    leaves = [tensor.detach().requires_grad_() for tensor in [input, *states, *params]]
    split = 1 + len(states)
    results, _ = layers(
        step, leaves[0], leaves[1:split], leaves[split:], batch_sizes, bidirectional, batch_first
    )
    given = [
        torch.zeros_like(result) if grad is None else grad.view(result.shape)
        for result, grad in zip(results, grads, strict=True)
    ]
    found = torch.autograd.grad(results, leaves, given)
    return *found[:split], list(found[split:])
