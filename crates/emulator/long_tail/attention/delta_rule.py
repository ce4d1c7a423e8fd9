from itertools import accumulate
from typing import NamedTuple

import torch
from torch import Tensor


class Tokens(NamedTuple):
    query: Tensor
    key: Tensor
    value: Tensor
    beta: Tensor
    # Logarithms: of a factor for each head, and of one for each column of its keys.
    decay: Tensor | None
    key_decay: Tensor | None

    def step(self, at: int, state: Tensor) -> tuple[Tensor, Tensor]:
        """The result of one token, and the state after it."""
        group = len(state) // self.key.shape[1]
        query, key = (each[at].repeat_interleave(group, 0) for each in (self.query, self.key))
        if self.decay is not None:
            state = state * self.decay[at, :, None, None].exp()
        if self.key_decay is not None:
            state = state * self.key_decay[at, :, None].exp()
        error = self.value[at, :, :, None] - state @ key[:, :, None]
        state = state + self.beta[at, :, None, None] * error * key[:, None]
        return (state @ query[:, :, None])[..., 0], state


def sequences(lengths: Tensor) -> list[range]:
    ends = list(accumulate(lengths.tolist()))
    return list(map(range, [0, *ends], ends))


def recurrent(
    tokens: Tokens, states: Tensor, lengths: Tensor, slots: Tensor, accepted: Tensor | None
) -> Tensor:
    """Each token leaves its state in its slot. A sequence starts from its last accepted one's."""
    out = torch.zeros_like(tokens.value)
    for index, sequence in enumerate(sequences(lengths)):
        if not sequence:
            continue
        last = 1 if accepted is None else int(accepted[index])
        if not 1 <= last <= len(sequence):
            raise ValueError(f"a sequence of {len(sequence)} tokens cannot have {last} accepted")
        state = states[slots[sequence[last - 1]]]
        for at in sequence:
            out[at], state = tokens.step(at, state)
            states[slots[at]] = state
    return out


def whole(tokens: Tokens, states: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
    out, states = torch.zeros_like(tokens.value), states.clone()
    for index, sequence in enumerate(sequences(lengths)):
        for at in sequence:
            out[at], states[index] = tokens.step(at, states[index])
    return out, states
