"""Calls a reference on tensors in shared memory. `src/call.rs` is the other side."""

import functools
import linecache
import math
import os
import re
import sys
import traceback
import types
from array import array
from importlib.util import decode_source

import torch
from _ascend_ops_neighbours import Neighbours

DONE = 0
FAILED = 1
REFUSED = 2
KEPT_TENSORS = 1024
DTYPES = {name: value for name, value in vars(torch).items() if isinstance(value, torch.dtype)}
# For a function and for an expression: what each narrower dtype is widened to.
FLOATS = {dtype for dtype in DTYPES.values() if dtype.is_floating_point}
TO_DOUBLE = dict.fromkeys(FLOATS - {torch.float64}, torch.float64)
TO_DOUBLE[torch.complex64] = torch.complex128
TO_SINGLE = dict.fromkeys(FLOATS - {torch.float64, torch.float32}, torch.float32)
# What PyTorch raises for arguments that it does not take.
REFUSALS = (RuntimeError, ValueError, IndexError, AssertionError, ZeroDivisionError)
NEEDS_DATA = re.compile(r"\bmeta\b", re.IGNORECASE)
# How its kernels word an index that is out of range.
BAD_INDEX = re.compile(r"out of (range|bounds)|valid range|invalid (max )?index", re.IGNORECASE)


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


def exchange_settings(settings):
    """Puts these settings of torch's in force, and gives the ones that were."""
    before = torch.is_grad_enabled(), torch.get_default_dtype()
    if settings != before:
        torch.set_grad_enabled(settings[0])
        torch.set_default_dtype(settings[1])
    return before


class Source:
    """A Python file of a spec. Within `with`, it can import the modules that lie beside it.

    No other file sees those, or the gradient mode or the default dtype that this one sets.
    """

    def __init__(self, file, data):
        self.file = file
        self.data = data.encode("latin-1")
        self.folder = os.path.dirname(file) if os.path.isabs(file) else None
        self.module = None
        self.neighbours = Neighbours(self.folder)
        self.settings = True, torch.float32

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
            if self.neighbours.have_changed():
                self.module = None
                self.neighbours = Neighbours(self.folder)
            self.neighbours.__enter__()
            self.outer_settings = exchange_settings(self.settings)

    def __exit__(self, *_):
        if self.folder:
            self.settings = exchange_settings(self.outer_settings)
            self.neighbours.__exit__()


source_of = functools.cache(Source)


def traceback_of(error):
    """Its traceback, without the worker's own frames."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith("<ascend")]
    return "".join(report.format()).rstrip()


def class_of(dtype):
    if dtype.is_complex:
        return "complex numbers"
    if dtype.is_floating_point:
        return "floats"
    return "bools" if dtype == torch.bool else "integers"


def tensors_in(memory):
    """A function from a slot to its tensor. That is shared between calls, and so never reshaped."""

    @functools.lru_cache(KEPT_TENSORS)
    def tensor_at(dtype, offset, *shape):
        count = math.prod(shape)
        if not count:
            return torch.empty(shape, dtype=DTYPES[dtype])
        flat = torch.frombuffer(memory, dtype=DTYPES[dtype], count=count, offset=offset)
        return flat if len(shape) == 1 else flat.view(shape)

    return lambda dtype, shape, offset: tensor_at(dtype, offset, *shape)


def zeros_on(device, dtype, shape, _):
    return torch.zeros(shape, dtype=DTYPES[dtype], device=device)


def encoded_shape(shape):
    return array("q", [len(shape), *shape]).tobytes()


class Output:
    def __init__(self, tensor_at, name, declared, changed, is_list, is_bounded, slots):
        self.name = name
        self.changed = changed
        # Such as "floats". Without one, a result of any dtype is cast.
        self.required_class = declared and class_of(DTYPES[declared])
        self.is_list = is_list
        self.is_bounded = is_bounded
        self.tensors = None if slots is None else [tensor_at(*slot) for slot in slots]
        # If it is one tensor with memory, most results need only be copied there.
        self.shape = None
        if self.tensors and not is_list and not self.tensors[0].is_meta:
            self.shape = self.tensors[0].shape
            self.reply = encoded_shape(self.shape)

    def as_argument(self):
        if self.tensors is None:
            return None
        if self.is_list:
            return [each.detach() for each in self.tensors]
        return self.tensors[0].detach()

    def store(self, result):
        """Gives the rank and the sizes of each tensor, or -1 if it stays as it is."""
        if (
            type(result) is torch.Tensor
            and result.shape == self.shape
            and not result.requires_grad
            and (not self.required_class or class_of(result.dtype) == self.required_class)
        ):
            self.tensors[0].copy_(result)
            return self.reply
        if self.tensors is None:
            return b""
        if result is None and not self.required_class:
            return array("q", [-1] * len(self.tensors)).tobytes()
        results = result if self.is_list else [result]
        if not isinstance(results, list | tuple) or len(results) != len(self.tensors):
            raise WrongResult(f"no list of {len(self.tensors)} tensors for `{self.name}`")
        return b"".join(map(self.store_in, self.tensors, results))

    def store_in(self, tensor, result):
        result = self.as_tensor(result)
        if self.is_bounded and result.numel() <= tensor.numel():
            tensor = tensor.view(-1)[: result.numel()].view(result.shape)
        if result.shape != tensor.shape:
            given = f"{'room for' if self.is_bounded else 'shape'} {list(tensor.shape)}"
            raise WrongShape(f"shape {list(result.shape)} for `{self.name}`, which has {given}")
        if not tensor.is_meta:
            tensor.copy_(result.detach() if result.requires_grad else result)
        return encoded_shape(tensor.shape)

    def as_tensor(self, result):
        if isinstance(result, int | float):
            result = torch.tensor(result, dtype=torch.float64 if type(result) is float else None)
        if not isinstance(result, torch.Tensor):
            raise WrongResult(f"a {type(result).__name__} for `{self.name}`, which is a tensor")
        if self.required_class and class_of(result.dtype) != self.required_class:
            raise WrongResult(
                f"{result.dtype} for `{self.name}`, which holds {self.required_class}"
            )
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


class Call:
    """All that a request says, made ready to run with whatever its tensors then hold."""

    def __init__(self, tensor_at, widened, arguments, outputs, common):
        self.tensor_at = tensor_at
        self.widened = widened
        self.common = common and DTYPES[common]
        self.outputs = [Output(tensor_at, *output) for output in outputs]
        self.is_entrywise = bool(common) and self.outputs[0].is_list
        self.has_one_result = len(outputs) == 1 and not self.outputs[0].is_list
        # A reference may change a list or reshape a tensor, so each run gets new ones.
        self.constants = list(arguments)
        self.makers = []
        for position, value in enumerate(arguments):
            if type(value) is list:
                self.makers.append((position, value.copy))
            if type(value) is not dict:
                continue
            ((kind, value),) = value.items()
            if kind == "tensor":
                self.makers.append((position, self.maker_of(value)))
            elif kind == "tensors":
                makers = [self.maker_of(slot) for slot in value]
                self.makers.append((position, lambda each=makers: [make() for make in each]))
            elif kind == "output":
                self.makers.append((position, self.outputs[value].as_argument))
            else:
                self.constants[position] = DTYPES[value] if kind == "dtype" else complex(*value)

    def maker_of(self, slot):
        tensor = self.tensor_at(*slot)
        dtype = self.common or tensor.dtype
        wider = self.widened.get(dtype, dtype)
        if dtype != tensor.dtype:
            return lambda: tensor.to(dtype).to(wider)
        return tensor.detach if wider == dtype else functools.partial(tensor.to, wider)

    def run(self, function):
        """The shapes of the results."""
        arguments = self.constants.copy()
        for position, make in self.makers:
            arguments[position] = make()
        if self.is_entrywise:
            returned = [
                function(*[each[index] if type(each) is list else each for each in arguments])
                for index in range(len(self.outputs[0].tensors))
            ]
        else:
            returned = function(*arguments)
        if self.has_one_result and type(returned) is torch.Tensor:
            return self.outputs[0].store(returned)
        return b"".join(map(Output.store, self.outputs, matched(returned, self.outputs, arguments)))


class Reference:
    def __init__(self, origin, file, source, is_function, code, parameters):
        self.origin = origin
        self.source = source_of(file or "", source or "")
        self.is_function = is_function
        self.code = code
        self.parameters = parameters
        self.widened = TO_DOUBLE if is_function else TO_SINGLE
        self.is_built_in = not self.source.folder and not os.path.isabs(origin)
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

    def prepare(self, tensor_at, arguments, outputs, common, is_dry_run):
        """A function that answers this request with a tag and a body, each time that it comes."""
        if is_dry_run:
            return functools.partial(self.answer, lambda: self.dry_run(arguments, outputs))
        call = None

        def run():
            nonlocal call
            if call is None:
                call = Call(tensor_at, self.widened, arguments, outputs, common)
            return DONE, call.run(self.function)

        return functools.partial(self.answer, run)

    def answer(self, run):
        try:
            if self.function is not None and not self.source.folder:
                return run()
            with self.source:
                if (names := self.source.names()) is not self.names:
                    self.function = self.function_among(names)
                    self.names = names
                return run()
        except WrongResult as error:
            message = f"its reference returned {error}"
        except BaseException as error:
            # In a built-in reference it is the caller's mistake, and in an author's perhaps theirs.
            if self.is_built_in and BAD_INDEX.search(str(error)):
                return REFUSED, str(error).partition("\n")[0].encode(errors="replace")
            message = f"its reference raised an exception\n{traceback_of(error)}"
        return FAILED, message.encode(errors="replace")

    def dry_run(self, arguments, outputs):
        refusal = self.refusal(arguments, outputs)
        return (DONE, b"") if refusal is None else (REFUSED, refusal.encode())

    def refusal(self, arguments, outputs):
        """Why the call cannot be right whatever its tensors hold, if that can be told.

        Meta tensors are quick, but their rules are not quite the CPU's, which has the last word.
        """
        for device in ["meta", "cpu"]:
            try:
                with torch.device(device):
                    tensor_at = functools.partial(zeros_on, device)
                    Call(tensor_at, self.widened, arguments, outputs, None).run(self.function)
                return None
            except WrongShape as error:
                refusal = f"the result has {error}"
            except (*REFUSALS, TypeError) as error:
                refusal = str(error).strip().partition("\n")[0]
                is_unimplemented = isinstance(error, NotImplementedError)
                if device == "meta" and (is_unimplemented or NEEDS_DATA.search(refusal)):
                    # It needs the elements.
                    return None
                if device == "cpu" and (is_unimplemented or isinstance(error, TypeError)):
                    raise
        return refusal
