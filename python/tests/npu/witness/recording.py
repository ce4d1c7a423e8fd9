"""The script's side of `emulated.record`: runs cases on the NPU, and notes what each did."""

import json
import pickle
import sys
from pathlib import Path

import torch
import torch_npu  # noqa: F401


class Recorder:
    def __init__(self):
        self.trace = Path(sys.argv[2]).open()  # noqa: SIM115
        self.arguments = sys.argv[3:]

    def calls(self):
        """The aclnn calls since the last time."""
        torch.npu.synchronize()
        return [json.loads(line) for line in self.trace.readlines()]

    def run(self, function, *args, **keywords):
        self.calls()
        try:
            outputs = function(*args, **keywords)
        except (RuntimeError, ValueError, TypeError) as error:
            return {"error": str(error), "calls": self.calls()}
        calls = self.calls()
        outputs = outputs if isinstance(outputs, tuple | list) else (outputs,)
        on_host = [out.detach().cpu() if torch.is_tensor(out) else out for out in outputs]
        return {"error": None, "calls": calls, "outputs": [portable(out) for out in on_host]}

    def save(self, results):
        Path(sys.argv[1]).write_bytes(pickle.dumps(results))


def portable(value):
    """Pickle cannot carry 8-bit floats."""
    is_narrow = torch.is_tensor(value) and value.is_floating_point() and value.element_size() == 1
    return (value.dtype, value.view(torch.uint8)) if is_narrow else value
