"""The kernels on the autocast keys, whose rule follows from the dtypes that a spec declares.

Autocast mixes f32 with a 16-bit dtype. These kernels cast only what the operator would refuse, and
to a narrower dtype only where it takes no wider one.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import methodcaller
from typing import Any

import torch

from ._dtypes import DTYPES
from ._operator import Operator
from ._results import map_each, tensors_in

# As in torch, f64 and the 8-bit floats are never cast.
_CASTABLE = frozenset([torch.float16, torch.bfloat16, torch.float32])

# For each device of a plugin's description, torch's device type and its autocast key.
_DEVICES = {"cpu": ("cpu", "AutocastCPU"), "npu": ("privateuseone", "AutocastPrivateUse1")}


@dataclass(frozen=True)
class _Group:
    """Tensor arguments that must share a dtype."""

    variable: str | None
    members: list[str]
    # The dtypes that they may have, and the variables whose dtype they may take.
    dtypes: frozenset[torch.dtype]
    variables: list[str]
    # The member that is changed in place, and so cannot be cast.
    mutated: str | None

    def target(
        self,
        given: Sequence[tuple[str, torch.dtype]],
        bound: Mapping[str | None, torch.dtype],
        narrow: torch.dtype,
    ) -> torch.dtype:
        """The dtype for the members' tensors, by name and dtype. `narrow` is autocast's."""
        if fixed := [dtype for name, dtype in given if name == self.mutated]:
            return fixed[0]
        distinct = {dtype for _, dtype in given}
        common = distinct.pop() if len(distinct) == 1 else torch.float32
        # A variable that no group binds is computed from attributes, so it may be any dtype.
        if common in self.dtypes or any(bound.get(v, common) == common for v in self.variables):
            return common
        allowed = self.dtypes | {bound[variable] for variable in self.variables}
        preferred = (torch.float32, narrow, torch.bfloat16, torch.float16)
        return next((dtype for dtype in preferred if dtype in allowed), common)


def _groups(operator: Operator, device: str) -> list[_Group]:
    return [
        _Group(
            variable=group["variable"],
            members=group["members"],
            dtypes=frozenset(DTYPES[choice] for choice in group[device] if choice in DTYPES),
            variables=[choice for choice in group[device] if choice not in DTYPES],
            mutated=next((name for name in operator.mutated if name in group["members"]), None),
        )
        for group in operator.spec["dtype_groups"]
    ]


class _AutocastKernel:
    """That of one public op, on one device."""

    def __init__(self, operator: Operator, op: Any, device: str) -> None:
        self.operator = operator
        self.op = op
        self.device = device
        self.device_type, key_name = _DEVICES[device]
        self.key = getattr(torch._C.DispatchKey, key_name)
        self.keys = torch._C.DispatchKeySet(self.key)
        # Working out the casts costs more than a small operator does.
        self.casts: dict[tuple[Any, ...], dict[str, torch.dtype]] = {}

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        names = self.operator.parameters
        arguments = [*zip(names, args, strict=False), *kwargs.items()]
        narrow = torch.get_autocast_dtype(self.device_type)
        dtypes = _dtypes(arguments)
        key = (narrow, *dtypes)
        casts = self.casts.get(key)
        if casts is None:
            casts = self.casts[key] = self._casts(narrow, dtypes)
        if casts:
            cast = {
                name: map_each(methodcaller("to", casts[name]), value)
                for name, value in arguments
                if name in casts
            }
            args = tuple(map(cast.get, names, args))
            kwargs = {name: cast.get(name, value) for name, value in kwargs.items()}
        with torch._C._ExcludeDispatchKeyGuard(self.keys):
            return self.op(*args, **kwargs)

    def _casts(
        self, narrow: torch.dtype, dtypes: Sequence[tuple[str, torch.dtype]]
    ) -> dict[str, torch.dtype]:
        """The new dtype of each argument that must change."""
        casts = {}
        bound: dict[str | None, torch.dtype] = {}
        for group in _groups(self.operator, self.device):
            given = [(name, dtype) for name, dtype in dtypes if name in group.members]
            if not given or not _CASTABLE.issuperset(dtype for _, dtype in given):
                continue
            target = bound[group.variable] = group.target(given, bound, narrow)
            for name, dtype in given:
                if dtype != target and name not in self.operator.mutated:
                    casts[name] = target
        return casts


def _dtypes(arguments: Sequence[tuple[str, Any]]) -> list[tuple[str, torch.dtype]]:
    """Each tensor's argument and dtype. A list has each of its dtypes once."""
    dtypes = []
    for name, value in arguments:
        if isinstance(value, torch.Tensor):
            dtypes.append((name, value.dtype))
        elif isinstance(value, list):
            dtypes += dict.fromkeys((name, tensor.dtype) for tensor in tensors_in(value))
    return dtypes


def register_autocast(library: Any, operator: Operator) -> None:
    """The kernels are the public ops'.

    Under inference mode, a dispatch mode or a tensor subclass breaks a wrapper down only after
    autocast has had its turn.
    """
    for name in operator.wrappers or [operator.outline["kernel"]]:
        op = operator.torch_op(name)
        for device in _DEVICES:
            kernel = _AutocastKernel(operator, op, device)
            # A program's own `register_autocast` may replace the kernel. It expects a `py_impl`,
            # and in an older torch it refuses what `library.impl` has registered.
            op.py_impl(kernel.key)(kernel)
            library.m.impl(name, kernel.key, kernel, False)
