"""torch.distributed under the unmodified torch_npu. One start of torchrun serves many tests."""

import json
import os
import subprocess
from pathlib import Path

import collective_cases
import fault_cases
import pytest
import training_cases
from processes import COMMAND, TORCHRUN


def torchrun(folder, soc, size, modules, **variables):
    """The finished command, and what each rank has recorded."""
    emulate = [*COMMAND, "emulate", "--soc", soc, "--devices", size, "--"]
    launch = [*TORCHRUN, "--nproc-per-node", size]
    script = [Path(__file__).with_name("record_ranks.py"), folder, *(m.__name__ for m in modules)]
    run = subprocess.run(
        list(map(str, [*emulate, *launch, *script])),
        # torchrun itself has no use for torch_npu, which is slow to import.
        env={**os.environ, "TORCH_DEVICE_BACKEND_AUTOLOAD": "0", **variables},
        capture_output=True,
        text=True,
        timeout=1200,
    )
    files = [folder / f"{rank}.json" for rank in range(size)]
    return run, [json.loads(file.read_text()) if file.exists() else {} for file in files]


def assert_passed(name, run, recorded):
    for rank, results in enumerate(recorded):
        if failure := results.get(name, f"it did not get there\n{run.stderr}"):
            pytest.fail(f"rank {rank}: {failure}", pytrace=False)


@pytest.fixture(scope="module", params=[("950", 2), ("a2", 4)], ids=["2 of 950", "4 of a2"])
def ranks(request, tmp_path_factory):
    modules = [collective_cases, training_cases]
    return torchrun(tmp_path_factory.mktemp("ranks"), *request.param, modules)


@pytest.mark.parametrize("name", [*collective_cases.CASES, *training_cases.CASES])
def test_it_equals_one_process(ranks, name):
    assert_passed(name, *ranks)


def test_no_rule_is_broken(ranks):
    run, _ = ranks
    assert run.returncode == 0, run.stderr
    assert "ascend-ops" not in run.stderr, run.stderr


@pytest.fixture(scope="module")
def faults(tmp_path_factory):
    # The task queue would end at the first fault, and the watchdog would end the process.
    variables = {"TASK_QUEUE_ENABLE": "0", "TORCH_HCCL_ASYNC_ERROR_HANDLING": "0"}
    return torchrun(tmp_path_factory.mktemp("faults"), "a2", 2, [fault_cases], **variables)


@pytest.mark.parametrize("name", fault_cases.CASES)
def test_a_planted_fault_is_named(faults, name):
    run, recorded = faults
    assert_passed(name, run, recorded[:1] if name == "death" else recorded)


def test_planted_faults_fail_the_run(faults):
    run, _ = faults
    assert run.returncode == 86, run.stderr
    for rule in ["rank-mismatch", "deadlock", "stream-race"]:
        assert f"[{rule}]" in run.stderr
