"""Evaluates on the NPU each case for the chip that is played."""

import torch
from long_tail.evaluation import GROUPS, evaluate, module
from recording import Recorder

# Otherwise torch_npu takes its legacy path for convolutions.
torch.npu.config.allow_internal_format = False

recorder = Recorder()
(soc,) = recorder.arguments
cases = [(group, case) for group in GROUPS for case in module(group).CASES if case.soc == soc]
recorder.save({case: recorder.run(evaluate, *case, "npu") for case in cases})
