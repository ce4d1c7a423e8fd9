"""The ranks of a check, and the exchanges between them."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import torch.distributed as dist

Verdict = TypeVar("Verdict")


class Ranks:
    """A process group, or this process alone where there is none. Ranks are global."""

    def __init__(self, group: dist.ProcessGroup | None) -> None:
        self.group = group
        self.own = 0
        self.all = [0]
        if dist.is_initialized():
            if dist.get_rank(group) < 0:
                raise ValueError(f"group: rank {dist.get_rank()} is not a member")
            self.own = dist.get_rank()
            self.all = dist.get_process_group_ranks(group or dist.group.WORLD)
        self.is_first = self.own == self.all[0]

    def decide(self, outcome: object, conclude: Callable[[list[Any]], Verdict]) -> Verdict:
        """Gives all outcomes to the first rank, and its conclusion to all. That must not raise."""
        if len(self.all) == 1:
            return conclude([outcome])
        outcomes: list[Any] | None = [None] * len(self.all) if self.is_first else None
        dist.gather_object(outcome, outcomes, dst=self.all[0], group=self.group)
        verdict = [None if outcomes is None else conclude(outcomes)]
        dist.broadcast_object_list(verdict, src=self.all[0], group=self.group)
        return cast(Verdict, verdict[0])
