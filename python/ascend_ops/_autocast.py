"""The kernels on the autocast keys, whose rule follows from the dtypes that a spec declares.

Autocast mixes f32 with a 16-bit dtype. These kernels cast only what the operator would refuse, and
to a narrower dtype only where it takes no wider one.
"""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from ._dtypes import DTYPES
from ._operator import Operator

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

    def may_cast(self) -> bool:
        takes = self.dtypes & _CASTABLE
        return bool(takes or self.variables) and (len(self.members) > 1 or takes != _CASTABLE)

    def target(
        self,
        given: Mapping[str, torch.dtype],
        bound: Mapping[str | None, torch.dtype],
        narrow: torch.dtype,
    ) -> torch.dtype:
        """The dtype for those of the members that are given. `narrow` is autocast's."""
        if self.mutated and self.mutated in given:
            return given[self.mutated]
        distinct = set(given.values())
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
        for group in operator.spec.get("dtype_groups", [])
    ]


class _AutocastKernel:
    def __init__(self, operator: Operator, groups: list[_Group], device: str, key: Any) -> None:
        self.operator = operator
        self.groups = groups
        self.device = device
        self.keys = torch._C.DispatchKeySet(key)
        # Working out the casts costs more than a small operator does.
        self.casts = functools.cache(self._casts)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        names = self.operator.parameters
        arguments = [*zip(names, args, strict=False), *kwargs.items()]
        dtypes = [(name, value.dtype) for name, value in arguments if isinstance(value, Tensor)]
        if casts := self.casts(torch.get_autocast_dtype(self.device), *dtypes):
            cast = {name: value.to(casts[name]) for name, value in arguments if name in casts}
            args = tuple(map(cast.get, names, args))
            kwargs = {name: cast.get(name, value) for name, value in kwargs.items()}
        with torch._C._ExcludeDispatchKeyGuard(self.keys):
            return self.operator.public(*args, **kwargs)

    def _casts(
        self, narrow: torch.dtype, *dtypes: tuple[str, torch.dtype]
    ) -> dict[str, torch.dtype]:
        """The new dtype of each tensor that must change."""
        casts = {}
        bound: dict[str | None, torch.dtype] = {}
        for group in self.groups:
            given = {name: dtype for name, dtype in dtypes if name in group.members}
            if not given or not _CASTABLE.issuperset(given.values()):
                continue
            target = bound[group.variable] = group.target(given, bound, narrow)
            for name, dtype in given.items():
                if dtype != target and name not in self.operator.mutated:
                    casts[name] = target
        return casts


def register_autocast(library: Any, operator: Operator) -> None:
    """An operator that never needs a cast gets no kernel, so autocast costs it nothing.

    The kernel is the public op's. Under inference mode, a dispatch mode or a tensor subclass breaks
    that op down only after autocast has had its turn.
    """
    for device, (device_type, key_name) in _DEVICES.items():
        groups = _groups(operator, device)
        if any(group.may_cast() for group in groups):
            key = getattr(torch._C.DispatchKey, key_name)
            kernel = _AutocastKernel(operator, groups, device_type, key)
            # A program's own `register_autocast` may replace the kernel. It expects a `py_impl`,
            # and in an older torch it refuses what `library.impl` has registered.
            operator.public.py_impl(key)(kernel)
            library.m.impl(operator.id.partition("::")[2], key_name, kernel, False)
