"""The check of a live model, which all ranks call together."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._native import checkpoint as native
from ._report import Report, WeightCheckError, WeightMismatchError, parse_report

# The geometry beside this module works without torch, so it is imported late.
if TYPE_CHECKING:
    from torch import nn
    from torch.distributed import ProcessGroup

MAX_FAILURES = 8


def verify_weights(
    model: nn.Module | Mapping[str, Any],
    reference: str | os.PathLike[str],
    *,
    conversions: str | os.PathLike[str] | Mapping[str, Any] | None = None,
    out: str | os.PathLike[str] | None = None,
    group: ProcessGroup | None = None,
    verbose: bool = True,
    raise_on_failure: bool = True,
) -> Report:
    """Checks that the ranks hold every weight of a checkpoint, and nothing else.

    All ranks of `group` must call it, and nothing may write to the model meanwhile. Each reads
    its own shards; only counts and boxes are exchanged. It also works with no process group.

    Args:
        model: A module or a state dict of plain tensors, DTensors and `RaggedTensor`s. A plain
            tensor is a whole replica, unless the conversions list it under `sharded`.
        reference: A file of safetensors or of `torch.save`, an index, or a folder, also of
            `torch.distributed.checkpoint`. Every rank must be able to read it.
        conversions: A YAML file, or a dict with the same contents. By default, names map one
            to one.
        out: A folder, in which the group's first rank writes report.json and tensors.csv.
        group: The ranks that hold the model. By default, all.
        verbose: Whether the first rank prints the table, and its progress on a long run.
        raise_on_failure: If false, a failed report is returned.

    Raises:
        WeightMismatchError: A weight is wrong or missing. It carries the report.
        WeightCheckError: The check could not run on some rank.
    """
    import torch

    from ._local import compare_state, plain_shards
    from ._ranks import Ranks

    ranks = Ranks(group)
    session = None
    findings = None
    cause = None
    own_shards = {}
    try:
        # This comes first, since making a state dict may itself need every rank.
        state = model.state_dict() if isinstance(model, torch.nn.Module) else model
        if not isinstance(state, Mapping):
            raise TypeError(f"model: expected a module or a state dict, got {type(state).__name__}")
        folder = out if ranks.is_first else None
        threads = torch.get_num_threads()
        session = native.Session(reference, _source(conversions), folder, ranks.own, threads)
        own_shards = plain_shards(session, state)
    except Exception as error:
        cause = error
    # A rank that has failed takes part too, or the others would wait for it.
    shards = ranks.decide(own_shards, list)
    if session is not None and cause is None:
        try:
            with torch.no_grad():
                compare_state(session, state, shards, ranks, verbose and ranks.is_first)
            findings = session.findings()
        except Exception as error:
            cause = error

    def conclude(outcomes: list[Any]) -> tuple[str, str] | str:
        nonlocal cause
        failures = {
            rank: failure for rank, (_, failure) in zip(ranks.all, outcomes, strict=True) if failure
        }
        if failures or session is None:
            return _summarise(failures)
        try:
            text, table = session.finish([found for found, _ in outcomes])
        except Exception as error:
            cause = error
            return _summarise({ranks.own: _describe(error)})
        return text, table

    verdict = ranks.decide((findings, None if cause is None else _describe(cause)), conclude)
    if isinstance(verdict, str):
        raise WeightCheckError(verdict) from cause
    report = parse_report(*verdict)
    if raise_on_failure and not report.passed:
        raise WeightMismatchError(report)
    if verbose and ranks.is_first:
        print(report, flush=True)
    return report


def _source(conversions: str | os.PathLike[str] | Mapping[str, Any] | None) -> Path | str | None:
    """A path, or the conversions as JSON."""
    if isinstance(conversions, Mapping):
        return json.dumps(conversions, indent=1, default=_jsonable, ensure_ascii=False)
    return None if conversions is None else Path(conversions)


def _jsonable(value: object) -> object:
    import torch

    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, torch.dtype):
        return str(value)
    raise TypeError(f"conversions: {value!r} cannot be tracked; use names, numbers and lists")


def _describe(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"


def _summarise(failures: Mapping[int, str]) -> str:
    """One line for each distinct failure, with the ranks that met it."""
    by_message: dict[str, list[int]] = {}
    for rank, message in failures.items():
        by_message.setdefault(message, []).append(rank)
    lines = ["the weight check could not run"]
    for message, (first, *others) in list(by_message.items())[:MAX_FAILURES]:
        more = f" and {len(others)} more" if others else ""
        lines.append(f"rank {first}{more}: {message}")
    return "\n".join(lines)
