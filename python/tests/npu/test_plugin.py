"""The plugin under the real torch_npu. Each setting needs a process of its own."""

import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
from processes import COMMAND

FOLDER = Path(__file__).with_name("plugin")
# The CANN release that each torch_npu is made for.
CANN = {"2.10.0": "9.0", "2.10.0.post4": "9.1", "2.12.0": "9.1", "2.14.0": "9.2"}
PLAYED = CANN[version("torch-npu")]


def run_on_emulator(options, tests, cann=PLAYED, **environment):
    emulate = [*COMMAND, "emulate", f"--cann={cann}", *options]
    # Without conftest.py, pytest does not look for the shared helpers.
    paths = [str(FOLDER.parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])]
    tests = [sys.executable, "-m", "pytest", "-q", "--tb=short", "--noconftest", *tests]
    done = subprocess.run(
        [*emulate, "--", *tests],
        capture_output=True,
        text=True,
        cwd=FOLDER,
        env=os.environ | environment | {"PLAYED_CANN": cann, "PYTHONPATH": os.pathsep.join(paths)},
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(("queue", "stable_only"), [(0, 0), (1, 0), (2, 0), (1, 1), (2, 1)])
def test_order_devices_memory_and_settings(queue, stable_only, tmp_path):
    trace = tmp_path / "trace.jsonl"
    run_on_emulator(
        ["--devices=2", f"--trace={trace}"],
        ["-p", "task_queue", "on_npu.py", "settings_on_npu.py", "graphs_on_npu.py"],
        TASK_QUEUE_ENABLE=str(queue),
        ASCEND_OPS_STABLE_ONLY=str(stable_only),
        TRACE_FILE=str(trace),
    )


@pytest.mark.parametrize("queue", [0, 1])
def test_a_size_that_the_kernel_finds(queue, extension_file):
    run_on_emulator(
        [],
        ["-p", "task_queue", "bounded_on_npu.py"],
        TASK_QUEUE_ENABLE=str(queue),
        EXTENSION_FILE=extension_file,
    )


def test_an_op_that_is_loaded_at_run_time(tmp_path):
    spec, trace = Path(__file__).parents[3] / "examples/own-spec", tmp_path / "trace.jsonl"
    run_on_emulator(
        [f"--spec={spec}", f"--trace={trace}"],
        ["-p", "task_queue", "loaded_on_npu.py"],
        TASK_QUEUE_ENABLE="1",
        SPEC=str(spec),
    )
    assert "aclnnSoftcap" in trace.read_text()


@pytest.mark.parametrize("soc", ["a2", "950"])
def test_sample_cases(soc):
    run_on_emulator([f"--soc={soc}", "--custom-operators"], ["samples_on_npu.py"])


def test_the_clamp_operator_trains_on_a_stock_a2_with_an_old_cann(tmp_path):
    trace = tmp_path / "trace.jsonl"
    run_on_emulator(["--soc=a2", f"--trace={trace}"], ["composed_on_npu.py"], cann="8.5")
    called = trace.read_text()
    assert "aclnnReduceSum" in called
    assert "aclnnMhc" not in called
