"""An entry is one choice of an expert by a token."""

import torch
from torch import Tensor

Routed = tuple[Tensor, Tensor, Tensor | None, Tensor | None]


def first_routing(x: Tensor, entries: Tensor, experts: Tensor, active: int) -> tuple[Tensor, ...]:
    """Entries are numbered by choice, and then by token."""
    sorted_experts, order = experts.flatten().sort(stable=True)
    entry_of_row = entries.flatten()[order].long()
    row_of_entry = torch.zeros_like(order).scatter_(0, entry_of_row, torch.arange(len(order)))
    return x[entry_of_row[: active * experts.shape[1]] % len(x)], row_of_entry, sorted_experts


def routing(
    x: Tensor,
    experts: Tensor,
    capacity: int,
    expert_count: int,
    pads: int,
    count_mode: int,
    with_demand: bool,
    out: Tensor,
) -> Routed:
    """An entry that its expert has no place for gets the row -1."""
    choices, experts = experts.shape[1], experts.flatten().long()
    row_of_entry = experts.argsort(stable=True).argsort()
    counts = experts.bincount(minlength=expert_count) if pads or count_mode else None
    if pads and counts is not None:
        place = row_of_entry - (counts.cumsum(0) - counts)[experts]
        row_of_entry = torch.where(place < capacity, experts * capacity + place, -1)
    rows = x.new_zeros(out.shape).flatten(0, -2)
    (placed,) = torch.where((row_of_entry >= 0) & (row_of_entry < len(rows)))
    rows[row_of_entry[placed]] = x[placed // choices]
    if pads:
        return rows.view(out.shape), row_of_entry, None, counts if with_demand else None
    if count_mode == 1 and counts is not None:
        counts = counts.cumsum(0)
    return rows, row_of_entry, counts, None


def quantized(
    routed: Routed, experts: Tensor, smooth: Tensor | None, offset: Tensor | None, is_dynamic: int
) -> tuple[Tensor | None, ...]:
    """Places that no entry takes stay 0."""
    values, row_of_entry, *_ = routed
    rows = values.flatten(0, -2)
    is_placed = (row_of_entry >= 0) & (row_of_entry < len(rows))
    used, scales = row_of_entry[is_placed], None
    if smooth is not None:
        is_shared = not is_dynamic or smooth.dim() == 1 or len(smooth) == 1
        rows[used] *= smooth[0] if is_shared else smooth[experts.flatten()[is_placed]]
    if is_dynamic:
        scales = rows.abs().amax(1) / 127
        rows /= scales[:, None]
    elif offset is not None:
        rows[used] += offset[0]
    return values.nan_to_num(0).round().clamp(-128, 127), *routed[1:], scales


def rerouting(tokens: Tensor, counts: Tensor, scales: Tensor | None) -> tuple[Tensor | None, ...]:
    """The tokens come by rank and then by expert, and leave by expert and then by rank."""
    experts = torch.arange(counts.shape[1]).repeat(len(counts)).repeat_interleave(counts.flatten())
    order = experts.argsort(stable=True)
    return tokens[order], None if scales is None else scales[order], order, counts.sum(0)
