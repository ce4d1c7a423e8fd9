"""A client of the emulator with no torch. It prints the value of the expression that it gets."""

import ctypes as c
import json
import os
import struct
import sys
from concurrent.futures import ThreadPoolExecutor

CANN = c.CDLL("libopapi.so")
CANN.aclGetRecentErrMsg.restype = c.c_char_p
CANN.aclInit(None)
CANN.aclrtSetDevice(0)
# By their letters in `struct`.
DTYPES = {"f": 0, "e": 1, "q": 9, "d": 11}
TO_DEVICE, TO_HOST = 1, 2


def create(kind, *arguments):
    function = getattr(CANN, f"aclCreate{kind}")
    function.restype = c.c_void_p
    return c.c_void_p(function(*arguments))


def allocate(size):
    address = c.c_void_p()
    CANN.aclrtMalloc(c.byref(address), c.c_size_t(size + 1), 0)
    return address


def listed(kind, handles):
    return create(kind, (c.c_void_p * len(handles))(*handles), c.c_uint64(len(handles)))


class Tensor:
    def __init__(self, letter, values, rank=1):
        self.letter, data = letter, struct.pack(f"{len(values)}{letter}", *values)
        self.data, self.size = allocate(len(data)), c.c_size_t(len(data))
        CANN.aclrtMemcpy(self.data, self.size, data, self.size, TO_DEVICE)
        shape = (c.byref(c.c_int64(len(values))), c.c_uint64(rank))
        layout = (None, c.c_int64(0), 2, *shape)
        self._as_parameter_ = create("Tensor", *shape, DTYPES[letter], *layout, self.data)

    def read(self):
        data, sizes, rank = c.create_string_buffer(self.size.value), c.c_void_p(), c.c_uint64()
        CANN.aclrtMemcpy(data, self.size, self.data, self.size, TO_HOST)
        CANN.aclGetViewShape(self, c.byref(sizes), c.byref(rank))
        count = c.cast(sizes, c.POINTER(c.c_int64))[0] if rank.value else 1
        return struct.unpack_from(f"{count}{self.letter}", data)


def argument(value):
    if not isinstance(value, list):
        return value
    if isinstance(value[0], Tensor):
        return listed("TensorList", [tensor._as_parameter_ for tensor in value])
    scalars = [create("Scalar", c.byref(c.c_double(each)), DTYPES["d"]) for each in value]
    return listed("ScalarList", scalars)


def prepare(name, *arguments):
    size, executor = c.c_uint64(), c.c_void_p()
    first = getattr(CANN, f"{name}GetWorkspaceSize")
    return first(*map(argument, arguments), c.byref(size), c.byref(executor)), size, executor


def call(name, *arguments):
    """The values of each tensor afterwards, or the status and the text of the error."""
    status, size, executor = prepare(name, *arguments)
    status = status or getattr(CANN, name)(allocate(size.value), size, executor, None)
    status = status or CANN.aclrtSynchronizeStream(None)
    if status:
        return f"{status} {CANN.aclGetRecentErrMsg().decode()}"
    flat = [each for it in arguments for each in (it if isinstance(it, list) else [it])]
    return [each.read() for each in flat if isinstance(each, Tensor)]


def act(how):
    return call("aclnnAct", how.encode(), Tensor("e", [7]), Tensor("q", [0]))


def worker():
    return act("nothing")[1][0]


def in_child(function):
    reader, writer = os.pipe()
    if not os.fork():
        os.write(writer, json.dumps(function()).encode())
        os._exit(0)
    os.close(writer)
    return json.loads(os.read(reader, 1 << 16))


def in_thread(function):
    with ThreadPoolExecutor(initializer=CANN.aclrtSetDevice, initargs=[0]) as pool:
        return pool.submit(function).result()


if __name__ == "__main__":
    print(json.dumps(eval(sys.argv[1])))
