"""torch's rules for an argument that is changed in place, applied before anything is written."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch._C._autograd import CreationMeta, _get_creation_meta

from ._operator import Operator
from ._results import tensors_in

# Views whose history autograd cannot rewrite.
_FIXED_VIEWS = {
    CreationMeta.MULTI_OUTPUT_NODE: "one of several views that a function returned",
    CreationMeta.NO_GRAD_MODE: "a view that was made in no_grad mode",
    CreationMeta.INFERENCE_MODE: "a view that was made in inference mode",
    CreationMeta.IN_CUSTOM_FUNCTION: "a view that a custom Function returned",
}


def call_in_place(operator: Operator, args: Sequence[Any], kwargs: Mapping[str, Any]) -> list[Any]:
    """Calls the kernel's op. It gives every output: the changed arguments, then the new ones."""
    arguments = dict(zip(operator.parameters, args, strict=False), **kwargs)
    # The kernel refuses a missing one by name.
    changed = [arguments.get(name) for name in operator.mutated]
    versions = []
    for name, value in zip(operator.mutated, changed, strict=True):
        for tensor in tensors_in([value]):
            if not tensor.is_inference():
                versions.append((tensor, tensor._version))
            elif not torch.is_inference_mode_enabled():
                raise _refusal(operator, name, "an inference tensor outside inference mode")
    results = operator.unpack(operator.op(*args, **kwargs))
    # Autograd has counted a write that it recorded, and may have saved the result since.
    torch.autograd.graph.increment_version([t for t, old in versions if t._version == old])
    return [*changed, *results]


def check_recordable(operator: Operator, name: str, value: Any) -> None:
    """Raises unless autograd can record a change of the argument. It would look only afterwards."""
    tensors = list(tensors_in([value]))
    for tensor in tensors:
        if tensor._base is not None:
            if fixed := _FIXED_VIEWS.get(_get_creation_meta(tensor)):
                raise _refusal(operator, name, fixed)
            if tensor.requires_grad and tensor._base.is_leaf:
                raise _refusal(operator, name, "a view of a leaf that requires grad")
            if len(operator.outputs) > 1 or len(tensors) > 1:
                raise _refusal(operator, name, "a view, in a recorded call with several outputs")
        if tensor.requires_grad and tensor.is_leaf:
            raise _refusal(operator, name, "a leaf that requires grad")


def _refusal(operator: Operator, name: str, what: str) -> RuntimeError:
    return RuntimeError(
        f"{operator.name}: `{name}` is {what}, so it cannot be changed in place; change a clone"
    )
