"""Calls a reference on tensors in shared memory. `src/call.rs` is the other side."""

import functools
import linecache
import math
import os
import sys
import traceback
import types
from array import array
from importlib.util import decode_source

import torch

DONE, FAILED, REFUSED = 0, 1, 2
DTYPES = {name: value for name, value in vars(torch).items() if isinstance(value, torch.dtype)}
# For a function and for an expression: what each narrower dtype is widened to.
FLOATS = {dtype for dtype in DTYPES.values() if dtype.is_floating_point}
TO_DOUBLE = dict.fromkeys(FLOATS - {torch.float64}, torch.float64)
TO_DOUBLE[torch.complex64] = torch.complex128
TO_SINGLE = dict.fromkeys(FLOATS - {torch.float64, torch.float32}, torch.float32)
# What PyTorch raises for arguments that it does not take.
REFUSALS = (RuntimeError, ValueError, IndexError, AssertionError, ZeroDivisionError)


def generator(seed, offset):
    """Its numbers depend on these two alone."""
    return torch.Generator().manual_seed(hash((seed, offset)) % 2**63)


def vjp(function, gradient, *inputs):
    """The gradients of `inputs`, given that of `function(*inputs)`."""
    leaves = [tensor.detach().requires_grad_() for tensor in inputs]
    return torch.autograd.grad(function(*leaves), leaves, gradient)


def wanted(mask, results):
    """The results for which `mask` is true, and `None` for the others."""
    return tuple(result if is_on else None for is_on, result in zip(mask, results, strict=True))


# The names that every expression has.
PRELUDE = {
    "torch": torch,
    "aten": torch.ops.aten,
    "F": torch.nn.functional,
    "math": math,
    "generator": generator,
    "vjp": vjp,
    "wanted": wanted,
}


class WrongResult(Exception):
    """The reference returned something else than the outputs."""


class WrongShape(WrongResult):
    """Where the caller gives an output its shape, that is the caller's mistake."""


def remember(file, text):
    """For tracebacks, which must show the text that ran."""
    linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)


def changed_at(module):
    try:
        return os.stat(module.__file__).st_mtime_ns
    except (AttributeError, OSError, TypeError):
        return None


class Source:
    """A Python file of a spec. Within `with`, it can import the modules that lie beside it.

    Two folders may each have a `helpers.py`, so no other file ever sees those modules.
    """

    def __init__(self, file, data):
        self.file, self.data = file, data.encode("latin-1")
        self.folder = os.path.dirname(file) if os.path.isabs(file) else None
        self.module, self.neighbours, self.changes = None, {}, []

    def names(self):
        if self.module is None:
            code = compile(self.data, self.file, "exec")
            remember(self.file, decode_source(self.data))
            module = types.ModuleType(f"reference_{id(self)}")
            module.__file__ = self.file
            sys.modules[module.__name__] = module
            exec(code, vars(module))
            self.module = module
        return vars(self.module)

    def __enter__(self):
        if self.folder:
            if self.changes != [*map(changed_at, self.neighbours.values())]:
                self.module, self.neighbours, self.changes = None, {}, []
            self.others = len(sys.modules)
            sys.path.append(self.folder)
            sys.modules.update(self.neighbours)

    def __exit__(self, *_):
        if not self.folder:
            return
        if self.folder in sys.path:
            sys.path.remove(self.folder)
        if len(sys.modules) > self.others + len(self.neighbours):
            new = dict(list(sys.modules.items())[self.others :])
            self.neighbours = {name: new[name] for name in new if self.holds(name, new)}
            self.changes = [*map(changed_at, self.neighbours.values())]
        for name in self.neighbours:
            sys.modules.pop(name, None)

    def holds(self, name, modules):
        """Whether the module `name` is, or is part of, one of `modules` that lies in the folder."""
        top = name.partition(".")[0]
        spec = getattr(modules.get(top), "__spec__", None)
        places = [spec.origin or "", *(spec.submodule_search_locations or [])] if spec else []
        return any(os.path.dirname(place) == self.folder for place in places)


source_of = functools.cache(Source)


def described(error):
    """Its traceback, without the worker's own frames."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith("<ascend")]
    return "".join(report.format()).rstrip()


def class_of(dtype):
    if dtype.is_floating_point or dtype.is_complex:
        return "complex numbers" if dtype.is_complex else "floats"
    return "bools" if dtype == torch.bool else "integers"


def in_memory(memory, dtype, shape, offset):
    count = math.prod(shape)
    if not count:
        return torch.empty(shape, dtype=DTYPES[dtype])
    flat = torch.frombuffer(memory, dtype=DTYPES[dtype], count=count, offset=offset)
    return flat if len(shape) == 1 else flat.view(shape)


def zeros_on(device, dtype, shape, _):
    return torch.zeros(shape, dtype=DTYPES[dtype], device=device)


class Output:
    def __init__(self, tensor_at, name, declared, changed, is_list, is_found, slots):
        self.name, self.declared, self.changed = name, declared, changed
        self.is_list, self.is_found = is_list, is_found
        self.tensors = None if slots is None else [tensor_at(*slot) for slot in slots]

    def as_argument(self):
        return self.tensors if self.is_list or self.tensors is None else self.tensors[0]

    def store(self, result, shapes):
        """Adds the rank and the sizes of each tensor to `shapes`, or -1 if it stays as it is."""
        if self.tensors is None:
            return
        if result is None and not self.declared:
            shapes.extend([-1] * len(self.tensors))
            return
        results = result if self.is_list else [result]
        if not isinstance(results, list | tuple) or len(results) != len(self.tensors):
            raise WrongResult(f"no list of {len(self.tensors)} tensors for `{self.name}`")
        for result, tensor in zip(results, self.tensors, strict=True):
            result = self.as_tensor(result)
            if self.is_found and result.numel() <= tensor.numel():
                tensor = tensor.view(-1)[: result.numel()].view(result.shape)
            if result.shape != tensor.shape:
                given = f"{'room for' if self.is_found else 'shape'} {list(tensor.shape)}"
                raise WrongShape(f"shape {list(result.shape)} for `{self.name}`, which has {given}")
            if not tensor.is_meta:
                tensor.copy_(result.detach() if result.requires_grad else result)
            shapes.append(tensor.dim())
            shapes.extend(tensor.shape)

    def as_tensor(self, result):
        if isinstance(result, int | float):
            result = torch.tensor(result, dtype=torch.float64 if type(result) is float else None)
        if not isinstance(result, torch.Tensor):
            raise WrongResult(f"a {type(result).__name__} for `{self.name}`, which is a tensor")
        if self.declared and class_of(result.dtype) != (owed := class_of(DTYPES[self.declared])):
            raise WrongResult(f"{result.dtype} for `{self.name}`, which holds {owed}")
        return result


def matched(returned, outputs, arguments):
    """A result for each output. A reference may leave out the arguments that it changes."""
    new = [output for output in outputs if output.changed is None]
    has_lists = any(output.is_list for output in outputs)
    if isinstance(returned, tuple if has_lists else tuple | list):
        is_one_list = len(outputs) == 1 and has_lists
        results = [returned] if is_one_list else list(returned)
    else:
        results = [] if returned is None else [returned]
    if len(results) == len(new) < len(outputs):
        rest = iter(results)
        results = [next(rest) if output.changed is None else None for output in outputs]
    if len(results) != len(outputs):
        names = ", ".join(f"`{output.name}`" for output in new or outputs)
        raise WrongResult(f"{len(results)} results for {names}")
    return [
        arguments[output.changed] if result is None and output.changed is not None else result
        for output, result in zip(outputs, results, strict=True)
    ]


class Reference:
    def __init__(self, origin, file, source, is_function, code, parameters):
        self.origin, self.source = origin, source_of(file or "", source or "")
        self.is_function, self.code, self.parameters = is_function, code, parameters
        self.widened = TO_DOUBLE if is_function else TO_SINGLE
        self.names = self.function = None

    def function_among(self, names):
        """It takes the arguments by position."""
        if not self.is_function:
            source = f"lambda {', '.join(self.parameters)}: (\n{self.code}\n)"
            remember(self.origin, source)
            return eval(compile(source, self.origin, "eval"), PRELUDE | names)
        if self.code not in names:
            raise NameError(f"{self.source.file} has no function `{self.code}`")
        function = names[self.code]
        return lambda *arguments: function(**dict(zip(self.parameters, arguments, strict=True)))

    def answer(self, memory, arguments, outputs, common, is_dry_run):
        """The tag and the body of the reply."""
        try:
            with self.source:
                if (names := self.source.names()) is not self.names:
                    self.function, self.names = self.function_among(names), names
                if is_dry_run:
                    refusal = self.refusal(arguments, outputs)
                    return (DONE, b"") if refusal is None else (REFUSED, refusal.encode())
                shapes = self.run(functools.partial(in_memory, memory), arguments, outputs, common)
                return DONE, shapes.tobytes()
        except WrongResult as error:
            message = f"its reference returned {error}"
        except BaseException as error:
            message = f"its reference raised an exception\n{described(error)}"
        return FAILED, message.encode(errors="replace")

    def refusal(self, arguments, outputs):
        """Why the call cannot be right whatever its tensors hold, if that can be told.

        Meta tensors are quick, but their rules are not quite the CPU's, which has the last word.
        """
        for device in ["meta", "cpu"]:
            try:
                with torch.device(device):
                    self.run(functools.partial(zeros_on, device), arguments, outputs, None)
                return None
            except WrongShape as error:
                refusal = f"the result has {error}"
            except (*REFUSALS, TypeError) as error:
                refusal = str(error).strip().partition("\n")[0]
                is_unimplemented = isinstance(error, NotImplementedError)
                if device == "meta" and (is_unimplemented or "meta" in refusal.lower()):
                    # It needs the elements.
                    return None
                if device == "cpu" and (is_unimplemented or isinstance(error, TypeError)):
                    raise
        return refusal

    def run(self, tensor_at, arguments, outputs, common):
        def operand(slot):
            tensor = tensor_at(*slot)
            if common:
                tensor = tensor.to(DTYPES[common])
            wider = self.widened.get(tensor.dtype)
            return tensor if wider is None else tensor.to(wider)

        def argument(tagged):
            ((kind, value),) = tagged.items()
            if kind == "tensor":
                return operand(value)
            if kind == "tensors":
                return [operand(slot) for slot in value]
            if kind == "output":
                return outputs[value].as_argument()
            return DTYPES[value] if kind == "dtype" else complex(*value)

        outputs = [Output(tensor_at, *output) for output in outputs]
        arguments = [argument(value) if type(value) is dict else value for value in arguments]
        if common and outputs[0].is_list:
            returned = [self.on_entries(arguments, at) for at in range(len(outputs[0].tensors))]
        else:
            returned = self.function(*arguments)
        shapes = array("q")
        for output, result in zip(outputs, matched(returned, outputs, arguments), strict=True):
            output.store(result, shapes)
        return shapes

    def on_entries(self, arguments, index):
        return self.function(*[each[index] if type(each) is list else each for each in arguments])
