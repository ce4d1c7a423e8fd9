"""One head of one sequence is computed at a time, so only its scores are ever held."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor

# The statistics of a row that sees no key.
LEAST, GREATEST = torch.finfo(torch.float32).min, torch.finfo(torch.float32).max


@dataclass
class Head:
    sequence: int
    index: int
    key_index: int
    # Hidden keys have a score of minus infinity.
    scores: Tensor
    # What dropout multiplies the weights by.
    kept: Tensor | float


@dataclass
class Call:
    """The arguments of any version. One that a version lacks keeps its default."""

    query: Tensor
    key: Tensor
    value: Tensor
    out: Tensor
    most: Tensor
    pse: Tensor | None
    drop_mask: Tensor | None
    mask: Tensor | None
    scale: float
    keep_prob: float
    before: int
    after: int
    heads: int
    layout: str
    mode: int
    pse_type: int
    query_ends: list[int] | None = None
    key_ends: list[int] | None = None
    query_rope: Tensor | None = None
    key_rope: Tensor | None = None
    sink: Tensor | None = None
    statistics_layout: str = ""

    @classmethod
    def of(cls, arguments: dict[str, Any]) -> "Call":
        names = {field.name for field in fields(cls)}
        return cls(**{name: value for name, value in arguments.items() if name in names})

    def __post_init__(self) -> None:
        is_merged = self.layout in ("BSH", "SBH")
        if {self.query.dim(), self.key.dim(), self.value.dim()} != {len(self.layout)}:
            raise ValueError(f"`query`, `key` and `value` must have the axes {self.layout}")
        if (self.layout == "TND") != bool(self.query_ends and self.key_ends):
            raise ValueError("the ends of the sequences are for TND, which needs both lists")
        if (self.query_rope is None) != (self.key_rope is None):
            raise ValueError("`query_rope` and `key_rope` must be given together")
        if is_merged:
            self.key_heads = self.key.shape[-1] * self.heads // self.query.shape[-1]
        else:
            self.key_heads = self.key.shape[self.layout.index("N")]
        if self.heads % self.key_heads:
            raise ValueError(f"`heads` must be a multiple of the {self.key_heads} heads of `key`")
        self.width = self.query.shape[-1]
        if self.query_rope is not None and self.key_rope is not None:
            self.query = torch.cat([self.query, self.query_rope], -1)
            self.key = torch.cat([self.key, self.key_rope], -1)
        self.queries, self.keys = self.by_query(self.query), self.by_key(self.key)
        self.values, self.outs = self.by_key(self.value), self.by_query(self.out)
        for query, key, value, out in zip(
            self.queries, self.keys, self.values, self.outs, strict=True
        ):
            if (len(query), query.shape[2], key.shape[:2], out.shape) != (
                self.heads,
                key.shape[2],
                value.shape[:2],
                (*query.shape[:2], value.shape[2]),
            ):
                raise ValueError("the shapes of `query`, `key`, `value` and `out` do not agree")
        sizes = [
            query.shape[1] * key.shape[1]
            for query, key in zip(self.queries, self.keys, strict=True)
        ]
        if (
            self.keep_prob < 1
            and self.drop_mask is not None
            and 8 * self.drop_mask.numel() < self.heads * sum(sizes)
        ):
            raise ValueError("`drop_mask` must have a bit for each score")
        if self.most.numel() != 8 * self.out.numel() // self.outs[0].shape[2]:
            raise ValueError("the statistics must have 8 values for each query of each head")

    def sequences(self, tensor: Tensor, heads: int, ends: list[int] | None) -> list[Tensor]:
        """A view of each, with the axes NSD."""
        if ends:
            # Zeros may follow the last end.
            ends = list(accumulate(ends, max))
            if ends[-1] > len(tensor):
                raise ValueError(f"a sequence ends at {ends[-1]}, after the {len(tensor)} tokens")
            return [part.transpose(0, 1) for part in tensor.tensor_split(ends)[:-1]]
        axes = self.layout.replace("H", "ND")
        tensor = tensor if axes == self.layout else tensor.unflatten(-1, (heads, -1))
        return list(tensor.permute([axes.index(axis) for axis in "BNSD"]))

    def by_query(self, tensor: Tensor) -> list[Tensor]:
        return self.sequences(tensor, self.heads, self.query_ends)

    def by_key(self, tensor: Tensor) -> list[Tensor]:
        return self.sequences(tensor, self.key_heads, self.key_ends)

    def statistics(self, tensor: Tensor) -> list[Tensor]:
        if self.layout != "TND":
            return list(tensor.view(len(self.queries), self.heads, -1, 8))
        parts = self.by_query(tensor.view(-1, self.heads, 8))
        if self.statistics_layout:
            return parts
        return [part.transpose(0, 1).view(part.shape) for part in parts]

    def hidden(self, sequence: int, rows: int, columns: int) -> Tensor:
        """For each head."""
        shape = len(self.queries), self.heads, rows, columns
        if self.mask is None:
            return torch.tensor(False).expand(shape[1:])
        if self.mode < 2:
            mask = self.mask[..., :rows, :columns] if self.layout == "TND" else self.mask
            return mask.expand(shape)[sequence].bool()
        ahead = torch.arange(columns) - torch.arange(rows)[:, None]
        ahead -= 0 if self.mode == 2 else columns - rows
        hidden = (ahead > self.after) | (ahead < -self.before) if self.mode == 4 else ahead > 0
        return hidden.expand(shape[1:])

    def each_head(self) -> Iterator[Head]:
        """A dry run has none, but checks the shapes of the masks."""
        bit = 0
        for sequence, (query, key) in enumerate(zip(self.queries, self.keys, strict=True)):
            shape = query.shape[1], key.shape[1]
            hidden = self.hidden(sequence, *shape)
            biases = torch.zeros(()) if self.pse is None else self.pse
            biases = biases.expand(len(self.queries), self.heads, *shape)[sequence]
            for index in range(0 if query.is_meta or 0 in shape else self.heads):
                key_index = index * self.key_heads // self.heads
                bias = biases[index] * (self.scale if self.pse_type == 1 else 1)
                scores = self.scale * query[index] @ key[key_index].T + bias
                kept: Tensor | float = 1.0
                if self.keep_prob < 1 and self.drop_mask is not None:
                    bits = torch.arange(bit, bit := bit + scores.numel()).view(shape)
                    kept = (self.drop_mask.flatten()[bits >> 3] >> (bits & 7) & 1) / self.keep_prob
                scores = scores.masked_fill_(hidden[index], -torch.inf)
                yield Head(sequence, index, key_index, scores, kept)


def forward(**arguments: Any) -> tuple[Tensor, Tensor, Tensor]:
    call = Call.of(arguments)
    most, total = torch.full_like(call.most, LEAST), torch.full_like(call.most, GREATEST)
    out = torch.zeros_like(call.out)
    outs, mosts, totals = call.by_query(out), call.statistics(most), call.statistics(total)
    for head in call.each_head():
        sink = torch.tensor(-torch.inf) if call.sink is None else call.sink[head.index]
        greatest = head.scores.amax(1, keepdim=True).maximum(sink).clamp(min=LEAST)
        weights = (head.scores - greatest).exp()
        sums = weights.sum(1, keepdim=True) + (sink - greatest).exp()
        sums = sums.masked_fill(sums == 0, GREATEST)
        value = call.values[head.sequence][head.key_index]
        outs[head.sequence][head.index] = (weights / sums * head.kept) @ value
        mosts[head.sequence][head.index], totals[head.sequence][head.index] = greatest, sums
    return most, total, out


def backward(grad: Tensor, total: Tensor, **arguments: Any) -> list[Tensor | None]:
    """The statistics and `out` may be those of more keys than this call has."""
    call = Call.of(arguments)
    found = {name: torch.zeros_like(getattr(call, name)) for name in ["query", "key", "value"]}
    grad_queries, grad_keys = call.by_query(found["query"]), call.by_key(found["key"])
    grad_values, grads = call.by_key(found["value"]), call.by_query(grad)
    mosts, totals = call.statistics(call.most), call.statistics(total)
    if call.sink is not None:
        found["sink"] = torch.zeros_like(call.sink)
    for head in call.each_head():
        at, own, shared = head.sequence, head.index, head.key_index
        greatest, sums, slope = mosts[at][own, :, :1], totals[at][own, :, :1], grads[at][own]
        weights = (head.scores - greatest).exp() / sums
        mean = (slope * call.outs[at][own]).sum(1, keepdim=True)
        grad_scores = call.scale * weights * (slope @ call.values[at][shared].T * head.kept - mean)
        grad_queries[at][own] = grad_scores @ call.keys[at][shared]
        grad_keys[at][shared] += grad_scores.T @ call.queries[at][own]
        grad_values[at][shared] += (weights * head.kept).T @ slope
        if call.sink is not None:
            found["sink"][own] -= ((call.sink[own] - greatest).exp() / sums * mean).sum()
    if call.query_rope is not None:
        for name in ["query", "key"]:
            found[name], found[f"{name}_rope"] = found[name].tensor_split([call.width], -1)
    order = ["query", "query_rope", "key", "key_rope", "value", "sink"]
    return [found.get(name) for name in order if f"grad_{name}" in arguments]
