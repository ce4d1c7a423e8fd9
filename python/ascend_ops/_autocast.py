"""The kernels on the autocast keys, whose rule follows from the dtypes that a spec declares.

Autocast mixes f32 with a 16-bit dtype. These kernels cast only what the operator would refuse, and
to a narrower dtype only where it takes no wider one.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from ._dtypes import DTYPES
from ._operator import Operator

# As in torch, f64 and the 8-bit floats are never cast.
_CASTABLE = frozenset([torch.float16, torch.bfloat16, torch.float32])

_KEYS = {"cpu": torch._C.DispatchKey.AutocastCPU, "npu": torch._C.DispatchKey.AutocastPrivateUse1}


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
        self, tensors: Mapping[str, Tensor], bound: Mapping[str | None, torch.dtype]
    ) -> torch.dtype:
        """The dtype for those of the members that are given, and are all castable."""
        if self.mutated in tensors:
            return tensors[self.mutated].dtype
        given = {tensor.dtype for tensor in tensors.values()}
        common = given.pop() if len(given) == 1 else torch.float32
        # A variable that no group binds is computed from attributes, so it may be any dtype.
        if common in self.dtypes or any(bound.get(v, common) == common for v in self.variables):
            return common
        allowed = self.dtypes | {bound[variable] for variable in self.variables}
        narrow = torch.get_autocast_dtype(next(iter(tensors.values())).device.type)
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
    def __init__(self, operator: Operator, groups: list[_Group], key: Any) -> None:
        self.operator = operator
        self.groups = groups
        self.keys = torch._C.DispatchKeySet(key)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        operator = self.operator
        arguments = dict(zip(operator.parameters, args, strict=False), **kwargs)
        if casts := self._casts(arguments):
            args = tuple(map(casts.get, operator.parameters, args))
            kwargs = {name: casts.get(name, value) for name, value in kwargs.items()}
        with torch._C._ExcludeDispatchKeyGuard(self.keys):
            return operator.op(*args, **kwargs)

    def _casts(self, arguments: Mapping[str, Any]) -> dict[str, Tensor]:
        """The arguments that must change, by name."""
        casts = {}
        bound: dict[str | None, torch.dtype] = {}
        for group in self.groups:
            tensors = {n: t for n in group.members if isinstance(t := arguments.get(n), Tensor)}
            if not tensors or any(tensor.dtype not in _CASTABLE for tensor in tensors.values()):
                continue
            dtype = bound[group.variable] = group.target(tensors, bound)
            for name, tensor in tensors.items():
                if tensor.dtype != dtype and name not in self.operator.mutated:
                    casts[name] = tensor.to(dtype)
        return casts


def register_autocast(library: Any, operator: Operator) -> None:
    """An operator that never needs a cast gets no kernel, so autocast costs it nothing."""
    for device, key in _KEYS.items():
        groups = _groups(operator, device)
        if any(group.may_cast() for group in groups):
            kernel = _AutocastKernel(operator, groups, key)
            # A program's own `register_autocast` may replace the kernel. It expects a `py_impl`,
            # and in an older torch it refuses what `library.impl` has registered.
            operator.op.py_impl(key)(kernel)
            library.m.impl(operator.spec["kernel"], key.name, kernel, False)
