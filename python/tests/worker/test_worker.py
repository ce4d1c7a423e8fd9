"""Specs that `emulate --spec` loads, and the worker that runs their references."""

import json
import math
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from own_specs import HERE, has_ended
from processes import COMMAND

EMULATE = [*COMMAND, "emulate", "--spec", HERE / "specs", "--"]
CLIENT = [sys.executable, HERE / "client.py"]

ECHOED = [-3, 0.5, -70000, 0.1, 1, -1.5, -(2**40), math.inf, -128, 1e300]
ECHOED += [2**50, 2.5, -1, 0.3, 0, 0.7, 127, -8.25, 0.9]
TYPES = "int8 float int32 double bool float int64 double int8 double"
TYPES += " uint64 float int32 double bool double int8 float double"
ECHO = ", ".join(
    f"c.c_{ctype}(json.loads('{json.dumps(value)}'))"
    for ctype, value in zip(TYPES.split(), ECHOED, strict=True)
)
SOFTCAP = "Tensor('f', [1, -9]), Tensor('f', [4]), Tensor('f', [0, 0]), Tensor('q', [0], 0)"
PAIR = "[Tensor('f', [3, 0]), Tensor('f', [5])]"

# Starting a worker takes seconds, so one run makes all of these calls, in this order.
CALLS = {
    "softcap": f"call('aclnnSoftcap', c.c_double(2), {SOFTCAP})",
    "rule": f"call('aclnnSoftcap', c.c_double(-2), {SOFTCAP})",
    "positives": "call('aclnnPositives', Tensor('f', [1, -2, 3]), Tensor('f', [0, 0, 0]))",
    "scalars": "call('aclnnForeachHypotScalarList', [Tensor('q', [3]), Tensor('q', [5, 0])],"
    " [4.0, 12.0], [Tensor('f', [0]), Tensor('f', [0, 0])])",
    "lists": f"call('aclnnForeachHypotListInplace', {PAIR},"
    " [Tensor('f', [4, 1]), Tensor('f', [12])])",
    "echo": f"call('aclnnEcho', {ECHO}, Tensor('d', [0] * {len(ECHOED)}))",
    "abs": "call('aclnnAbs', Tensor('f', [-1]), Tensor('f', [0]))",
    "misspelt": "call('aclnnMisspelt', Tensor('f', [-1]), Tensor('f', [0]))",
    **{how: f"act('{how}')" for how in ["round", "torch_npu", "raise", "shape", "dtype", "count"]},
    "workers": "[worker(), in_child(worker), in_thread(worker)]",
    "crash": "act('crash')",
    "exit": "act('exit')",
    "after": "worker()",
}


def run(expression, **variables):
    command = [*EMULATE, *CLIENT, expression]
    env = os.environ | variables
    done = subprocess.run(command, capture_output=True, text=True, env=env, timeout=600)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout), done.stderr


@pytest.fixture(scope="module")
def results():
    values, printed = run(f"[{', '.join(CALLS.values())}]")
    return dict(zip(CALLS, values, strict=True), printed=printed)


def test_a_function_gets_its_arguments_by_name_and_may_change_them(results):
    _, calls, y, beyond = results["softcap"]
    assert y == pytest.approx([2 * math.tanh(0.5), 2 * math.tanh(-4.5)])
    assert (calls, beyond) == ([5], [1])


def test_the_rules_of_the_spec_come_first(results):
    assert results["rule"].startswith("161002") and "must be above 0, got -2" in results["rule"]


def test_a_result_is_rounded_once(results):
    assert results["round"][0] == [1 + 2**-10]


def test_a_reference_finds_a_size(results):
    assert results["positives"][1] == [1, 3]


def test_a_family_takes_lists_entry_by_entry(results):
    assert results["scalars"][2:] == [[5], [13, 12]]
    assert results["lists"][:2] == [[5, 1], [13]]


def test_arguments_come_from_registers_and_from_the_stack(results):
    assert results["echo"] == [ECHOED]


def test_an_own_function_wins_over_a_built_in_one(results):
    assert results["abs"][1] == [99]


def test_one_worker_without_torch_npu_serves_the_run(results):
    assert len(set(results["workers"])) == 1
    assert results["torch_npu"][0] == [0]


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("raise", ["507035", "aclnnAct", 'golden.py", line', "in act", "KeyError: 'as asked'"]),
        ("misspelt", ["561000", "functions.yaml: aclnnMisspelt", "'torhc' is not defined"]),
        ("shape", ["returned shape [1, 1] for `y`, which has shape [1]"]),
        ("dtype", ["returned torch.float64 for `process`, which holds integers"]),
        ("count", ["returned 1 results for `y`, `process`"]),
        ("crash", ["its reference died", "Segmentation fault", "in act"]),
        ("exit", ["its reference died"]),
    ],
)
def test_a_failing_reference_says_why(results, name, parts):
    assert [part for part in parts if part not in results[name]] == [], results[name]
    assert parts[-1] in results["printed"]


def test_a_dead_worker_is_replaced_and_the_last_ends_with_the_run(results):
    assert results["after"] != results["workers"][0]
    assert not Path(f"/proc/{results['after']}").exists()
    assert "calls that failed in Python" in results["printed"]


def test_a_reference_that_hangs_is_stopped():
    error, _ = run("act('hang')", ASCEND_OPS_PYTHON_TIMEOUT="0.5")
    assert "ran for over 0.5 s" in error and "in act" in error


def test_without_torch_only_its_calls_fail(tmp_path):
    (tmp_path / "torch.py").write_text("raise ImportError('there is no torch here')")
    path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    negate = "call('aclnnNeg', Tensor('f', [1]), Tensor('f', [0]))"
    (error, core), _ = run(f"act('nothing'), {negate}", PYTHONPATH=path)
    assert error.startswith("200001") and "no Python with torch was found" in error
    assert "there is no torch here" in error
    assert core[1] == [-1]


@pytest.mark.parametrize("prefix", [[], ["env", "-u", "ASCEND_OPS_WORKER"]], ids=["run", "process"])
def test_the_worker_ends_when_its_owner_is_killed(prefix):
    command = [*EMULATE, *prefix, *CLIENT, "act('hang')"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as owner:
        hanging = next(line for line in owner.stderr if line.startswith("hanging in"))
        owner.send_signal(signal.SIGKILL)
        assert has_ended(int(hanging.split()[-1]))
