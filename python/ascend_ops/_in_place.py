"""torch's rules for an argument that is changed in place, applied before anything is written."""

from typing import Any

import torch
from torch import Tensor
from torch._C._autograd import CreationMeta, _get_creation_meta

from ._operator import Operator, as_tuple, from_tuple

# Views whose history autograd cannot rewrite.
_FIXED_VIEWS = {
    CreationMeta.MULTI_OUTPUT_NODE: "one of several views that a function returned",
    CreationMeta.NO_GRAD_MODE: "a view that was made in no_grad mode",
    CreationMeta.INFERENCE_MODE: "a view that was made in inference mode",
    CreationMeta.IN_CUSTOM_FUNCTION: "a view that a custom Function returned",
}


def call_in_place(operator: Operator, /, *args: Any, **kwargs: Any) -> Any:
    """The public op of an operator that changes arguments. It returns those first."""
    arguments = dict(zip(operator.parameters, args, strict=False), **kwargs)
    versions = []
    for name in operator.mutated:
        tensor = arguments.get(name)
        # The kernel refuses `None` by name.
        if tensor is None:
            continue
        if not tensor.is_inference():
            versions.append((tensor, tensor._version))
        elif not torch.is_inference_mode_enabled():
            raise _refusal(operator, name, "an inference tensor outside inference mode")
    results = as_tuple(operator.op(*args, **kwargs))
    # Autograd has counted a write that it recorded, and may have saved the result since.
    torch.autograd.graph.increment_version([t for t, old in versions if t._version == old])
    return from_tuple([*map(arguments.get, operator.mutated), *results])


def check_recordable(operator: Operator, name: str, tensor: Tensor | None) -> None:
    """Raises unless autograd can record a change of the argument. It would look only afterwards."""
    if tensor is None:
        return
    if tensor._base is not None:
        if fixed := _FIXED_VIEWS.get(_get_creation_meta(tensor)):
            raise _refusal(operator, name, fixed)
        if tensor.requires_grad and tensor._base.is_leaf:
            raise _refusal(operator, name, "a view of a leaf that requires grad")
        if len(operator.outputs) > 1:
            raise _refusal(operator, name, "a view, in a recorded call with several outputs")
    if tensor.requires_grad and tensor.is_leaf:
        raise _refusal(operator, name, "a leaf that requires grad")


def _refusal(operator: Operator, name: str, what: str) -> RuntimeError:
    return RuntimeError(
        f"{operator.name}: `{name}` is {what}, so it cannot be changed in place; change a clone"
    )
