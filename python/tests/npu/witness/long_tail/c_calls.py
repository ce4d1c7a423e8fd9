"""Calls a C function on torch_npu's tensors, for the entry points that torch_npu does not reach."""

import ctypes as c
import functools
from typing import NamedTuple

import torch

DTYPES = {
    **{torch.float32: 0, torch.float16: 1, torch.int8: 2, torch.int32: 3, torch.uint8: 4},
    **{torch.int16: 6, torch.int64: 9, torch.float64: 11, torch.bool: 12, torch.bfloat16: 27},
    **{torch.complex64: 16, torch.complex128: 17},
}
FORMATS = {"NCHW": 0, "NHWC": 1, "ND": 2, "NDHWC": 27, "NCDHW": 30, "NCL": 47}


class Formatted(NamedTuple):
    """A tensor in another format than the one that torch_npu gives its rank."""

    tensor: torch.Tensor
    format: str


class Scalar(NamedTuple):
    value: bool | int | float


@functools.cache
def library():
    return c.CDLL("libopapi.so")


def create(kind, *arguments):
    function = getattr(library(), f"aclCreate{kind}")
    function.restype = c.c_void_p
    return c.c_void_p(function(*arguments))


def array(ctype, items):
    return (ctype * len(items))(*items), c.c_uint64(len(items))


def descriptor(tensor, format):
    storage = tensor.untyped_storage()
    return create(
        "Tensor",
        *array(c.c_int64, tensor.shape),
        DTYPES[tensor.dtype],
        array(c.c_int64, tensor.stride())[0],
        c.c_int64(tensor.storage_offset()),
        FORMATS[format],
        *array(c.c_int64, [storage.nbytes() // tensor.element_size()]),
        c.c_void_p(storage.data_ptr()),
    )


def argument(value):
    """An int serves for any width, and a float is a double. A value of ctypes stays as it is."""
    match value:
        case torch.Tensor():
            return descriptor(value, {3: "NCL", 4: "NCHW", 5: "NCDHW"}.get(value.dim(), "ND"))
        case Formatted():
            return descriptor(*value)
        case Scalar(number):
            kinds = {bool: (c.c_bool, 12), int: (c.c_int64, 9), float: (c.c_double, 11)}
            ctype, dtype = kinds[type(number)]
            return create("Scalar", c.byref(ctype(number)), dtype)
        case [torch.Tensor(), *_]:
            return create("TensorList", *array(c.c_void_p, [argument(each) for each in value]))
        case [bool(), *_]:
            return create("BoolArray", *array(c.c_bool, value))
        case [float(), *_]:
            return create("FloatArray", *array(c.c_float, value))
        case [*_]:
            return create("IntArray", *array(c.c_int64, value))
        case torch.dtype():
            return DTYPES[value]
        case int():
            return c.c_int64(value)
        case float():
            return c.c_double(value)
        case str():
            return value.encode()
    return value


def check(status):
    if status:
        library().aclGetRecentErrMsg.restype = c.c_char_p
        raise RuntimeError(f"{status}: {library().aclGetRecentErrMsg().decode()}")


def aclnn(name, *arguments, gives=-1):
    """Runs both phases, and returns the arguments at the position or the positions `gives`."""
    torch.npu.synchronize()
    size, executor = c.c_uint64(), c.c_void_p()
    first = getattr(library(), f"{name}GetWorkspaceSize")
    check(first(*map(argument, arguments), c.byref(size), c.byref(executor)))
    workspace = torch.empty(size.value, dtype=torch.uint8, device="npu")
    stream = c.c_void_p(torch.npu.current_stream().npu_stream)
    check(getattr(library(), name)(c.c_void_p(workspace.data_ptr()), size, executor, stream))
    check(library().aclrtSynchronizeStream(stream))
    plain = [each.tensor if isinstance(each, Formatted) else each for each in arguments]
    return plain[gives] if isinstance(gives, int) else [plain[position] for position in gives]
