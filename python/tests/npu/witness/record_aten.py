"""Evaluates each ATen case on the NPU."""

import torch
from aten_cases import CASES, RANDOM, evaluate
from recording import Recorder

recorder = Recorder()
cases = [*CASES, *((text, torch.float32) for text in RANDOM.values())]
recorder.save({case: recorder.run(evaluate, *case, "npu") for case in cases})
