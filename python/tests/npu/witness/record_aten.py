"""Evaluates each ATen case on the NPU."""

import torch
from aten_cases import CASES, RANDOM, evaluate
from optimizer_cases import TRAINING, train
from recording import Recorder

recorder = Recorder()
cases = [*CASES, *((text, torch.float32) for text in RANDOM.values())]
results = {case: recorder.run(evaluate, *case, "npu") for case in cases}
recorder.save(results | {name: recorder.run(train, name, "npu") for name in TRAINING})
