"""Continuous batching over a paged cache: which tokens run next, and where their keys go."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import accumulate

import torch
from torch import Tensor

BLOCK_SIZE = 16


def blocks_for(tokens: int) -> int:
    return -(-tokens // BLOCK_SIZE)


@dataclass(eq=False)
class Request:
    prompt: list[int]
    reply: list[int] = field(default_factory=list)
    blocks: list[int] = field(default_factory=list)

    @property
    def length(self) -> int:
        return len(self.prompt) + len(self.reply)

    @property
    def uncached(self) -> list[int]:
        """The tokens whose keys are not in the cache yet."""
        return self.reply[-1:] or self.prompt


class Batch:
    """One step of the model: whole prompts, or else the newest token of each request."""

    def __init__(self, requests: list[Request], device: torch.device) -> None:
        def tensor(values: list[int] | list[list[int]], dtype: torch.dtype) -> Tensor:
            return torch.tensor(values, dtype=dtype).to(device)

        self.is_prefill = not requests[0].reply
        self.key_lengths = [request.length for request in requests]
        self.query_ends = list(accumulate(len(request.uncached) for request in requests))

        tokens, positions, slots = [], [], []
        for request in requests:
            tokens += request.uncached
            for position in range(request.length - len(request.uncached), request.length):
                block, offset = divmod(position, BLOCK_SIZE)
                positions.append(position)
                slots.append(request.blocks[block] * BLOCK_SIZE + offset)
        self.tokens = tensor(tokens, torch.int64)
        self.positions = tensor(positions, torch.int64)
        self.slots = tensor(slots, torch.int64)
        self.last_rows = tensor([end - 1 for end in self.query_ends], torch.int64)

        width = max(len(request.blocks) for request in requests)
        table = [request.blocks + [0] * (width - len(request.blocks)) for request in requests]
        self.block_table = tensor(table, torch.int32)


def serve(
    step: Callable[[list[Request]], list[int]],
    prompts: list[list[int]],
    *,
    blocks: int,
    max_batch: int,
    max_tokens: int,
    stop_tokens: list[int],
) -> list[list[int]]:
    """The reply to each prompt. `step` gives the next token of each request that it is given.

    A request starts as soon as another ends, and takes over its blocks. There must be enough of
    those for `max_batch` requests at their longest.
    """
    requests = [Request(prompt) for prompt in prompts]
    waiting, free = deque(requests), list(range(blocks))
    running: list[Request] = []
    while waiting or running:
        room = min(len(waiting), max_batch - len(running))
        started = [waiting.popleft() for _ in range(room)]
        running += started
        scheduled = started or running.copy()
        for request in scheduled:
            while len(request.blocks) < blocks_for(request.length):
                request.blocks.append(free.pop())
        for request, token in zip(scheduled, step(scheduled), strict=True):
            request.reply.append(token)
            if token in stop_tokens or len(request.reply) == max_tokens:
                running.remove(request)
                free += request.blocks
    return [request.reply for request in requests]
