"""Functionalisation of an op that both changes arguments and returns a list.

torch derives it for every other op that changes arguments.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch._subclasses.functional_tensor import FunctionalTensorMode

from ._operator import Operator
from ._results import from_tuple, map_each, tensors_in


def register_functional(library: torch.library.Library, operator: Operator) -> None:
    """Has tracing put an op that changes copies, and then `copy_`, in the place of the kernel's."""
    name = "_functional" + operator.outline["kernel"]

    def on_copies(*args: Any, **kwargs: Any) -> Any:
        arguments = operator.bind(args, kwargs)
        copies = {key: map_each(torch.clone, arguments[key]) for key in operator.mutated}
        by_position, by_name = operator.unbind(arguments | copies)
        made = operator.unpack(operator.op(*by_position, **by_name))
        return list(tensors_in(copies.values())), *made

    def trace(
        mode: Any, op: Any, types: Any, args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> Any:
        arguments = operator.bind(args, kwargs)
        originals = tensors_in(arguments[key] for key in operator.mutated)
        with mode:
            copies, *made = operator.torch_op(name)(*args, **kwargs)
            for original, copy in zip(originals, copies, strict=True):
                original.copy_(copy)
        return from_tuple(made)

    library.define(
        name + operator.outline["functional_signature"], tags=[torch.Tag.pt2_compliant_tag]
    )
    library.impl(name, on_copies, "CompositeExplicitAutograd")
    torch.library.register_fake(f"{operator.namespace}::{name}", on_copies, lib=library)
    torch.library.register_torch_dispatch(operator.op, FunctionalTensorMode, trace, lib=library)
