"""Calls of ATen operators with the results that PyTorch gives, from its own OpInfo samples."""

import contextlib
import itertools
import math
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map

aten = torch.ops.aten
Overload = torch._ops.OpOverload
Call = tuple[list[Any], list[Any]]

DTYPES = {
    torch.float32: "f32",
    torch.float16: "f16",
    torch.bfloat16: "bf16",
    torch.float64: "f64",
    torch.int64: "i64",
    torch.int32: "i32",
    torch.int16: "i16",
    torch.int8: "i8",
    torch.uint8: "u8",
    torch.bool: "bool",
    torch.complex64: "c64",
    torch.complex128: "c128",
}
SAMPLED_DTYPES = (
    torch.float32,
    torch.bfloat16,
    torch.int64,
    torch.int32,
    torch.int8,
    torch.bool,
    torch.complex64,
)
SAMPLES_PER_DTYPE = 12
# OpInfos that reach an operator of quite another name.
OTHER_OPINFOS = {"pad", "grid_sample", "embedding", "prelu", "logsigmoid", "threshold", "tanh"}


def described(value: Any) -> Any:
    """An argument or a result as JSON, with tensors as their dtype and shape."""
    if isinstance(value, torch.Tensor):
        return {"dtype": DTYPES[value.dtype], "shape": list(value.shape)}
    if isinstance(value, list | tuple):
        return [described(item) for item in value]
    if isinstance(value, torch.dtype):
        return DTYPES[value]
    return 1.0 if isinstance(value, float) and not math.isfinite(value) else value


def overload(name: str) -> Overload | None:
    packet, _, variant = name.partition(".")
    return getattr(getattr(aten, packet, None), variant or "default", None)


def inputs(op: Overload) -> list[str]:
    return [str(arg.type) for arg in op._schema.arguments if not arg.is_out]


def functional(op: Overload) -> Overload:
    """The operator whose calls also suit an in-place or `out` variant."""
    packet = getattr(aten, op.overloadpacket.__name__.removesuffix("_"), op.overloadpacket)
    others = (getattr(packet, name) for name in packet.overloads())
    fitting = (o for o in others if not o._schema.is_mutable and inputs(o) == inputs(op))
    return next(fitting, op) if op._schema.is_mutable else op


class Recorder(TorchDispatchMode):
    """Notes each call of the wanted operators, and repeats it with their variants."""

    def __init__(self, wanted: dict[str, Overload]) -> None:
        super().__init__()
        self.calls: dict[str, list[Call]] = {name: [] for name in wanted}
        self.variants: dict[Overload, list[tuple[str, Overload]]] = defaultdict(list)
        for name, op in wanted.items():
            self.variants[functional(op)].append((name, op))

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        result = func(*args, **kwargs)
        for name, op in self.variants.get(func, []):
            # A variant refuses some of its operator's calls, such as one that would grow `self`.
            with contextlib.suppress(RuntimeError):
                self.record(name, op, func, args, kwargs, tree_leaves(result))
        return result

    def record(
        self, name: str, op: Overload, seen: Overload, args: Any, kwargs: Any, results: list[Any]
    ) -> None:
        rest = seen._schema.arguments[len(args) :]
        values = [*args, *(kwargs.get(arg.name, arg.default_value) for arg in rest)]
        if op is not seen:
            outs = (arg.name for arg in op._schema.arguments if arg.is_out)
            given = {out: result.clone() for out, result in zip(outs, results, strict=False)}
            copies = tree_map(lambda v: v.clone() if isinstance(v, torch.Tensor) else v, args)
            results = tree_leaves(op(*copies, **kwargs, **given))
            values += given.values()
        # A Python number in a tensor's place, or a complex one, has no form in a spec.
        for arg, value in zip(op._schema.arguments, values, strict=True):
            is_wrapped = "Tensor" in str(arg.type) and isinstance(value, int | float)
            if is_wrapped or isinstance(value, complex):
                return
        call = (described(values), described(results))
        if call not in self.calls[name]:
            self.calls[name].append(call)


def opinfo_runs(names: set[str]) -> Iterator[Callable[[], Any]]:
    from torch.testing._internal.common_methods_invocations import op_db

    def forward(info: Any, sample: Any) -> Any:
        return info(sample.input, *sample.args, **sample.kwargs)

    def backward(info: Any, sample: Any) -> None:
        results = [r for r in tree_leaves(forward(info, sample)) if getattr(r, "grad_fn", None)]
        torch.autograd.backward(results, [torch.ones_like(result) for result in results])

    for info in op_db:
        word = info.name.rpartition(".")[2]
        if word not in OTHER_OPINFOS and not any(f"_{word}_" in name for name in names):
            continue
        for dtype in (d for d in SAMPLED_DTYPES if d in info.supported_dtypes("cpu")):
            learns = info.supports_autograd and dtype.is_floating_point
            samples = info.sample_inputs("cpu", dtype, requires_grad=learns)
            for sample in itertools.islice(samples, SAMPLES_PER_DTYPE):
                # Only without autograd does a composite operator reach the recorder whole.
                yield torch.inference_mode()(lambda i=info, s=sample: forward(i, s))
                if learns:
                    yield lambda i=info, s=sample: backward(i, s)


def own_runs() -> Iterator[Callable[[], Any]]:
    """Calls of the operators that no OpInfo reaches."""
    x, image, volume = torch.rand(4, 4), torch.rand(2, 3, 4, 5), torch.rand(2, 3, 4, 5, 6)
    yield lambda: aten._add_relu(x, x)
    yield lambda: aten._aminmax(x)
    yield lambda: aten._aminmax(image, -2, True)
    yield lambda: aten.inverse(x)
    yield lambda: aten.fill_diagonal_(x.clone(), 2)
    yield lambda: aten.col2im(torch.rand(2, 12, 12), [4, 5], [2, 2], [1, 1], [0, 0], [1, 1])
    yield lambda: aten.isin(3, torch.arange(4))
    yield lambda: aten.isin(torch.arange(4), 3)
    yield lambda: aten.pow(2, image)
    yield lambda: aten.xlogy(2, image)
    yield lambda: aten.xlogy(image, 2)
    yield lambda: aten.fmod(torch.arange(4), 1.5)
    yield lambda: aten.fmod(image, 1.5)
    yield lambda: aten.clamp(image, 0, 1)
    yield lambda: aten.clamp_min(image, 0)
    yield lambda: aten.clamp_max(image, 0)
    yield lambda: aten.adaptive_avg_pool3d_backward(volume, volume, grad_input=volume.clone())


def record(wanted: dict[str, Overload]) -> dict[str, list[Call]]:
    """The arguments and results of calls, for each of the wanted operators."""
    torch.manual_seed(0)
    torch.set_num_threads(1)
    warnings.simplefilter("ignore")
    recorder = Recorder(wanted)
    for run in opinfo_runs({f"_{name.partition('.')[0]}_" for name in wanted}):
        # Some samples have no backward in some dtypes.
        with recorder, contextlib.suppress(RuntimeError):
            run()
    for run in own_runs():
        with recorder, torch.inference_mode():
            run()
    return recorder.calls
