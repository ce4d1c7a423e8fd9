"""Writes the files beside it, with PyTorch's own writers. They were made with torch 2.14."""

import collections
import os
from pathlib import Path

import torch
import torch.distributed.checkpoint as dcp
from torch.distributed.checkpoint.filesystem import SerializationFormat


class Harmful:
    def __reduce__(self):
        return os.mkdir, ("the-pickle-was-run",)


os.chdir(Path(__file__).parent)
matrix = torch.arange(6, dtype=torch.int16).reshape(2, 3)
nested = {
    "layers": [collections.OrderedDict(weight=torch.nn.Parameter(torch.tensor([1.0, -2.0])))],
    "views": (matrix, matrix.T, matrix[1, 1:], matrix[:0]),
    7: torch.tensor(1.5).to(torch.float8_e4m3fn),
    "step": 2**40,
    "rate": 0.5,
    "sparse": torch.eye(2).to_sparse(),
    "conjugate": torch.tensor([1j]).conj(),
    "code": Harmful(),
}
torch.save(nested, "nested.pt")
torch.save(nested, "nested-protocol-5.pt", pickle_protocol=5)
torch.save(matrix, "bare.pt")
torch.save(matrix, "legacy.pt", _use_new_zipfile_serialization=False)
for form in SerializationFormat:
    writer = dcp.FileSystemWriter(form.value, serialization_format=form)
    dcp.save({"model": {"w": matrix, "b": torch.tensor(-2.0)}, "step": 3}, storage_writer=writer)
