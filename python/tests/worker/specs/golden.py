"""The references of the specs in this folder."""

import ctypes
import os
import sys

import torch


def softcap(cap, calls, x):
    assert x.dtype == calls.dtype == torch.float64
    calls += 1
    return cap * torch.tanh(x / cap), (x.abs() > cap).sum()


def positives(x):
    return x[x > 0]


def act(how):
    y, process = torch.zeros(1, dtype=torch.float64), torch.tensor([os.getpid()])
    match how:
        case "round":
            # Through f32 it would become a tie, and go down to 1.
            y += 1 + 2**-11 + 2**-40
        case "raise":
            raise KeyError("as asked")
        case "crash":
            ctypes.string_at(0)
        case "exit":
            os._exit(3)
        case "hang":
            print("hanging in", os.getpid(), flush=True)
            while True:
                pass
        case "shape":
            y = y[None]
        case "dtype":
            process = process.double()
        case "count":
            return y
        case "torch_npu":
            y += sys.modules.get("torch_npu") is not None
    return y, process
