"""Stops torch's safetensors writers from losing the boxes of a ragged tensor.

They keep one box for each name in a file, and drop the others without an error. A tensor is never
told which writer it is saved by, so the check joins the writers' own check of a rank's plan. That
comes before any tensor is written, and torch raises its error on every rank.
"""

import functools
from collections import Counter

import torch.distributed as dist
from torch.distributed.checkpoint.filesystem import FileSystemWriter, SerializationFormat
from torch.distributed.checkpoint.planner import SavePlan, WriteItem


class RaggedBox(WriteItem):
    """One box of a `RaggedTensor`, in a plan."""


def guard_writers() -> None:
    prepare = FileSystemWriter.prepare_local_plan

    @functools.wraps(prepare)
    def checked(self: FileSystemWriter, plan: SavePlan) -> SavePlan:
        if self.serialization_format == SerializationFormat.SAFETENSORS:
            _check(self, plan)
        return prepare(self, plan)

    FileSystemWriter.prepare_local_plan = checked  # type: ignore[assignment]


def _check(writer: FileSystemWriter, plan: SavePlan) -> None:
    boxes = Counter(item.index.fqn for item in plan.items if isinstance(item, RaggedBox))
    for name, count in boxes.items():
        if not getattr(writer, "save_distributed", True) and dist.get_world_size() > 1:
            raise ValueError(
                f"{name} is a RaggedTensor, and the ranks would overwrite each other's file; "
                "pass save_distributed=True, or save its full_tensor()"
            )
        if count > 1:
            raise ValueError(
                f"this rank has {count} boxes of the RaggedTensor {name}, but a safetensors file "
                "keeps only one; redistribute it to Shard(0), or save in torch's default format"
            )
