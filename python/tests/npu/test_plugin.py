"""The plugin under the real torch_npu. Each setting needs a process of its own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest


def run_on_emulator(file, *options, **environment):
    emulate = [sys.executable, "-m", "_ascend_ops_command", "emulate", *options]
    tests = [sys.executable, "-m", "pytest", "-q", "--noconftest", Path(__file__).parent / file]
    done = subprocess.run(
        [*emulate, "--", *tests], capture_output=True, text=True, env=os.environ | environment
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(("queue", "stable_only"), [(0, 0), (1, 0), (2, 0), (1, 1), (2, 1)])
def test_order_devices_and_memory(queue, stable_only):
    environment = {"TASK_QUEUE_ENABLE": str(queue), "ASCEND_OPS_STABLE_ONLY": str(stable_only)}
    run_on_emulator("plugin/on_npu.py", "--devices=2", **environment)


@pytest.mark.parametrize("soc", ["a2", "950"])
def test_sample_cases(soc):
    run_on_emulator("plugin/samples_on_npu.py", f"--soc={soc}", "--custom-operators")
