"""The torch operations that a RaggedTensor supports."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch._ops import OpOverload
from torch.distributed.tensor import DTensor
from torch.utils._pytree import tree_leaves, tree_map_only

from ._ragged_spec import RaggedSpec
from ._ragged_tensor import RaggedTensor

# Elementwise, though torch does not tag them as pointwise.
_UNTAGGED = {
    *("alias", "detach", "_to_copy", "copy_", "fill", "fill_", "zero_"),
    *("empty_like", "zeros_like", "ones_like", "full_like"),
    *("masked_fill", "masked_fill_", "floor_divide", "gelu", "gelu_backward", "silu_backward"),
}
_FUSED_OPTIMIZERS = {"_fused_adam_", "_fused_adamw_"}
_FOREACH_REDUCTIONS = {"_foreach_max", "_foreach_powsum", "_foreach_mm"}

# Operators that bring their own rule.
HANDLERS: dict[OpOverload, Callable[..., Any]] = {}


def dispatch(op: OpOverload, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    """Runs `op` on the flat local tensors. Every refusal is the same on all ranks."""
    if op in HANDLERS:
        return HANDLERS[op](op, args, kwargs)
    name = op.overloadpacket.__name__ if op.namespace == "aten" else ""
    if name == "linalg_vector_norm" and "out" not in kwargs:
        return _norm(*args, **kwargs)
    if name == "_foreach_norm":
        return [torch.linalg.vector_norm(tensor, *args[1:2], **kwargs) for tensor in args[0]]
    if name in _FUSED_OPTIMIZERS or (
        name.startswith("_foreach_") and name not in _FOREACH_REDUCTIONS
    ):
        return _for_each(op, args, kwargs)
    if name in _UNTAGGED or (torch.Tag.pointwise in op.tags and name != "equal"):
        return _elementwise(op, args, kwargs)
    if name == "is_same_size":
        return args[0].shape == args[1].shape
    if name == "is_pinned":
        return args[0]._local.is_pinned()
    # Autograd makes room for a gradient with these.
    if name in ("new_empty", "new_empty_strided") and tuple(args[1]) == args[0].shape:
        return torch.empty_like(args[0], **kwargs)
    # Under inference mode, operations arrive before torch has broken them down.
    result = op.decompose(*args, **kwargs)
    if result is not NotImplemented:
        return result
    raise RuntimeError(
        f"RaggedTensor supports elementwise operations and whole-tensor norms, but not {op}; "
        "use to_local(), full_tensor() or redistribute()"
    )


def _elementwise(op: OpOverload, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    spec = _common_spec(op, tree_leaves((args, kwargs)))
    assert spec is not None
    written = kwargs.get("out", args[0]) if op._schema.is_mutable else None
    if written is not None and not isinstance(written, RaggedTensor):
        raise ValueError(f"{op} cannot write a RaggedTensor into a {type(written).__name__}")
    if "memory_format" in kwargs:
        kwargs = {**kwargs, "memory_format": torch.contiguous_format}
    result = _run_locally(op, args, kwargs)
    if written is not None:
        return written
    return tree_map_only(Tensor, lambda local: RaggedTensor(local, spec), result)


def _for_each(op: OpOverload, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    lists = [arg for arg in args if isinstance(arg, list | tuple) and arg]
    specs = [_common_spec(op, operands) for operands in zip(*lists, strict=True)]
    results = _run_locally(op, args, kwargs)
    if results is None:
        return None
    pairs = zip(results, specs, strict=True)
    return [local if spec is None else RaggedTensor(local, spec) for local, spec in pairs]


def _run_locally(op: OpOverload, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    operands = tree_map_only(RaggedTensor, lambda tensor: tensor._local, (args, kwargs))
    args, kwargs = tree_map_only(DTensor, _replica, operands)
    return op(*args, **kwargs)


def _replica(tensor: DTensor) -> Tensor:
    if tensor.ndim or not all(placement.is_replicate() for placement in tensor.placements):
        raise ValueError("only a replicated scalar DTensor can be used beside a RaggedTensor")
    return tensor._local_tensor


def _common_spec(op: OpOverload, operands: Sequence[Any]) -> RaggedSpec | None:
    """The cut that the ragged operands share. Beside them, other tensors must be scalars."""
    spec = next((tensor._spec for tensor in operands if isinstance(tensor, RaggedTensor)), None)
    if spec is None:
        return None
    for tensor in operands:
        if isinstance(tensor, RaggedTensor):
            if not spec.cuts_like(tensor._spec):
                raise ValueError(
                    f"{op} needs operands of one shape and mesh that are cut alike, but got "
                    f"{spec.shape} as {spec.placements} and "
                    f"{tensor._spec.shape} as {tensor.placements}; redistribute one"
                )
        elif isinstance(tensor, Tensor) and tensor.ndim:
            raise ValueError(
                f"{op} got a RaggedTensor and a {type(tensor).__name__} of shape "
                f"{tuple(tensor.shape)}; cut that with distribute_ragged first"
            )
    return spec


def _norm(
    tensor: RaggedTensor,
    order: float = 2,
    dim: Sequence[int] | None = None,
    keepdim: bool = False,
    *,
    dtype: torch.dtype | None = None,
) -> Tensor:
    """The norm of the ranks' norms, as a plain tensor with the same bits on every rank."""
    if dim and len({axis % tensor.ndim for axis in dim}) < tensor.ndim:
        raise RuntimeError(f"a RaggedTensor has a norm over all dimensions only, not over {dim}")
    spec = tensor._spec
    local = tensor._local
    # This refuses a bad dtype on all ranks, those with no elements included.
    result_dtype = torch.linalg.vector_norm(local.new_ones(1), order, dtype=dtype).dtype
    wide = torch.promote_types(dtype or local.dtype, torch.float32)
    own = local.new_empty(0, dtype=wide.to_real())
    if len(local):
        own = torch.linalg.vector_norm(local, order, dtype=wide).view(1)
    norms = spec.line.all_gather(own, [min(size, 1) for size in spec.splits])
    total: Tensor = norms.sum() if order == 0 else torch.linalg.vector_norm(norms, order)
    return total.to(result_dtype).reshape([1] * tensor.ndim if keepdim else [])
