"""The pytest plugin, on tests that call the emulator through ctypes."""

import os
import subprocess
import sys
from importlib.metadata import distributions
from xml.etree import ElementTree

import pytest
from processes import COMMAND

TESTS = """
import ctypes, subprocess, sys
import pytest

def misuse(): ctypes.CDLL("libascendcl.so").aclrtFreeHost(ctypes.c_void_p(8))
def lack(): return ctypes.CDLL("libopapi.so").aclnnMatmulCompressDequantGetWorkspaceSize()

@pytest.fixture
def misused_at_the_end():
    yield
    misuse()

@pytest.fixture(scope="module")
def lacking():
    assert lack() == 0

def test_before(): assert "torch" not in sys.modules
def test_misuse(): misuse()
def test_after(): pass
def test_teardown(misused_at_the_end): pass
def test_child(): subprocess.run([sys.executable, "-c", "import test_it; test_it.misuse()"])
def test_lack(): assert lack() == 0
def test_lack_handled(): lack()
def test_lack_and_own_fault(): lack(); assert 1 == 2
def test_lack_and_misuse(): misuse(); assert lack() == 0
def test_fixture(lacking): pass
def test_fixture_again(lacking): pass
def test_own_fault(): assert False

@pytest.mark.xfail
def test_expected(): misuse(); assert False
"""

PLAIN = {
    "before": "passed",
    "misuse": "failure",
    "after": "passed",
    "teardown": "error",
    "child": "failure",
    "lack": "failure",
    "lack_handled": "passed",
    "lack_and_own_fault": "failure",
    "lack_and_misuse": "failure",
    "fixture": "error",
    "fixture_again": "error",
    "own_fault": "failure",
    "expected": "failure",
}
EMULATE = [*COMMAND, "emulate"]
# An installed wheel must load the plugin by itself.
LOAD = [] if any(distributions(name="ascend-ops")) else ["-p", "_ascend_ops_pytest"]


def run(folder, tests, launcher, *options):
    """The status, and each test's outcome and message."""
    (folder / "test_it.py").write_text(tests)
    command = [*launcher, sys.executable, "-m", "pytest", *LOAD, "--junitxml=out.xml", *options]
    environment = {name: x for name, x in os.environ.items() if not name.startswith("PYTEST")}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, timeout=300)
    outcomes, messages = {}, {}
    for case in ElementTree.parse(folder / "out.xml").iter("testcase"):
        name = case.get("name").removeprefix("test_")
        outcomes[name] = case[0].tag if len(case) else "passed"
        messages[name] = case[0].get("message") if len(case) else ""
    return done.returncode, outcomes, messages


@pytest.mark.parametrize("workers", ["0", "2"])
def test_misuse_fails_the_test_that_caused_it(tmp_path, workers):
    status, outcomes, messages = run(tmp_path, TESTS, [*EMULATE, "--"], "-n", workers)
    assert (status, outcomes) == (86, PLAIN)
    assert "aclrtFreeHost" in messages["misuse"] and "[bad-free]" in messages["child"]


def test_what_is_not_emulated_can_be_a_skip_with_the_reason(tmp_path):
    _, outcomes, messages = run(tmp_path, TESTS, [*EMULATE, "--"], "--skip-not-emulated")
    skipped = ["lack", "fixture", "fixture_again"]
    assert outcomes == PLAIN | dict.fromkeys(skipped, "skipped")
    assert all("aclnnMatmulCompressDequant is not emulated" in messages[it] for it in skipped)


def test_strict_skips_nothing_and_fails_what_was_handled(tmp_path):
    _, outcomes, _ = run(tmp_path, TESTS, [*EMULATE, "--strict", "--"], "--skip-not-emulated")
    assert outcomes == PLAIN | {"lack_handled": "failure"}


def test_it_does_nothing_outside_the_emulator(tmp_path):
    tests = "def test_idle(request): assert not request.config.pluginmanager.has_plugin(PLUGIN)"
    tests += "\nPLUGIN = 'ascend-ops-reports'"
    assert run(tmp_path, tests, [], "--skip-not-emulated")[:2] == (0, {"idle": "passed"})
