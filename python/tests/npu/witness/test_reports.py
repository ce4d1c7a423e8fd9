"""What a run under torch_npu says of the calls that the emulator did not compute."""

import json
import re
from importlib.metadata import distributions

import pytest
from emulated import emulate

# Each step's exception goes into a file. The last one kills the task queue.
SCRIPT = """
import json, sys
from pathlib import Path
import torch, torch_npu
from torch_npu.profiler import ProfilerActivity, profile, tensorboard_trace_handler

folder, x = Path(sys.argv[1]), torch.ones(1, 1, 4, 4).npu()

def operator():
    int8, int32, int64 = (x[0, 0].to(dtype) for dtype in (torch.int8, torch.int32, torch.int64))
    torch_npu.npu_matmul_compress_dequant(int8, int8.flatten(), int8.flatten(), int32, int64)

def runtime():
    torch.npu.utilization()

def fallback():
    torch.special.bessel_j0(x)

def legacy():
    torch.npu.config.allow_internal_format = True
    try:
        torch.conv2d(x, x)
    finally:
        torch.npu.config.allow_internal_format = False

def scalar_first():
    assert torch.add(2.0, x.long()).sum() == 48

def profiled(name):
    handler = tensorboard_trace_handler(str(folder / name))
    with profile(activities=[getattr(ProfilerActivity, name)], on_trace_ready=handler):
        x + 1

def host_profile(): profiled("CPU")
def device_profile(): profiled("NPU")

def race():
    y = x + 1
    with torch.npu.stream(torch.npu.Stream()):
        y + 1
    torch.npu.synchronize()

errors = {}
for step in operator, runtime, fallback, legacy, scalar_first, host_profile, device_profile, race:
    try:
        step()
    except RuntimeError as error:
        errors[step.__name__] = str(error)
(folder / "errors").write_text(json.dumps(errors))
"""

TESTS = """
import torch, torch_npu

def test_computes(): assert torch.ones(2).npu().sum() == 2
def test_falls_back(): torch.special.bessel_j0(torch.ones(2).npu())
def test_leaves_a_fault_queued(): torch.ones(2).npu().index_select(0, torch.tensor([5]).npu())
def test_takes_from_beyond_on_another_device(): torch.ones(2).npu(1).take(torch.tensor([5]).npu(1))
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("reports")


@pytest.fixture(scope="module")
def stderr(folder):
    run = emulate([], "-c", SCRIPT, folder)
    assert run.returncode == 86 and "own status was 0" in run.stderr, run.stderr
    return run.stderr


@pytest.fixture
def errors(folder, stderr):
    return json.loads((folder / "errors").read_text())


def section(stderr, title):
    """The lines under a title of the summary."""
    found = re.search(f"^ascend-ops emulate: {title}.*:\n((  .*\n)+)", stderr, re.MULTILINE)
    assert found, stderr
    return [line.strip() for line in found[1].splitlines()]


def test_each_exception_names_its_cause(errors):
    assert set(errors) == {"operator", "runtime", "legacy", "race"}
    assert "aclnnMatmulCompressDequant is not emulated" in errors["operator"]
    assert "aclrtGetDeviceUtilizationRate" in errors["runtime"]
    assert "legacy path" in errors["legacy"] and "allow_internal_format" in errors["legacy"]
    assert not any("Acl op is disabled" in error for error in errors.values())


def test_the_summary_keeps_each_kind_apart(stderr):
    assert [line.split(":")[0] for line in section(stderr, "calls that are not emulated")] == [
        "aclnnMatmulCompressDequantGetWorkspaceSize",
        "aclprofInit",
        "aclrtGetDeviceUtilizationRate",
        "torch_npu",
    ]
    assert section(stderr, "torch_npu's fallbacks") == ["aten::special_bessel_j0.out"]
    [warning], [misuse] = section(stderr, "warnings"), section(stderr, "misuse")
    assert "aclnnAddV3" in warning and misuse.endswith("[stream-race]")


def test_a_dead_queue_is_told_at_once_and_in_the_summary(stderr):
    assert stderr.count("emulator: torch_npu's task queue has died") == 1
    [cause] = section(stderr, "torch_npu's task queue died")
    assert cause.startswith("aclnnAdds: ")


def test_a_profile_is_written_or_said_not_to_be(folder, stderr):
    [trace] = (folder / "CPU").rglob("trace_view.json")
    assert "aten::add" in trace.read_text()
    assert "aclprofInit: no profile is written" in stderr


def test_pytest_blames_the_test_that_fell_back_or_left_a_fault_queued(tmp_path):
    (tmp_path / "test_it.py").write_text(TESTS)
    load = [] if any(distributions(name="ascend-ops")) else ["-p", "_ascend_ops_pytest"]
    run = emulate(["--strict", "--devices", 2], "-m", "pytest", *load, "-rA", tmp_path, queue="0")
    assert run.returncode == 86
    assert set(re.findall(r"^(PASSED|FAILED|ERROR) \S*::(\w+)", run.stdout, re.MULTILINE)) == {
        ("PASSED", "test_computes"),
        ("FAILED", "test_falls_back"),
        ("FAILED", "test_leaves_a_fault_queued"),
        ("FAILED", "test_takes_from_beyond_on_another_device"),
    }, run.stdout
    assert any(re.match(r"aclnnTake: .*\[kernel-input]", x) for x in section(run.stderr, "misuse"))
