"""`--spec` on the commands that run a reference. Those that need no torch are tested in Rust."""

import os
import re
import shlex
import signal
import subprocess
from pathlib import Path

import pytest
from own_specs import HERE, ROOT, command, has_ended, write_spec
from processes import COMMAND

# It starts a process of each kind, says which there are, and then does as the test adds.
STARTS_PROCESSES = """
import os, subprocess, time

def own(x):
    forked = os.fork()
    if not forked:
        time.sleep(600)
    started = subprocess.Popen(["sleep", "600"])
    print("processes", os.getpid(), forked, started.pid, flush=True)
    """


def processes_in(printed):
    return re.search(r"processes (\d+) (\d+) (\d+)", printed).groups()


def test_the_authors_library_is_launched_and_a_difference_can_be_repeated(tmp_path):
    library = tmp_path / "op_api/lib/libcust_opapi.so"
    library.parent.mkdir(parents=True)
    build = ["cc", "-shared", "-fPIC", "-I", ROOT / "src/sys", HERE / "package/scale.c"]
    assert command("emulate", "--", *build, "-o", library, "-lopapi") == (0, "")
    # The emulator is only the CANN here. It knows nothing of the spec.
    on_npu = ["emulate", "--", "env", f"ASCEND_CUSTOM_OPP_PATH={tmp_path}", *COMMAND]
    status, printed = command(*on_npu, "check", "--spec", HERE / "package", "--device", "npu:0")
    assert status == 0 and re.search(r"Passed: [1-9]\d* agreed.* 0 unsupported", printed), printed

    other = tmp_path / "it's other.yaml"
    other.write_text((HERE / "package/scale.yaml").read_text().replace("11 * o", "12 * o"))
    status, printed = command(*on_npu, "check", "--spec", other, "--device", "npu:0")
    assert status == 1, printed
    again = shlex.split(re.search(r"to repeat it: (.*)", printed)[1])
    assert again[:5] == ["ascend-ops", "check", "scale", "--spec", str(other)]


@pytest.mark.parametrize(
    ("ending", "parts"),
    [
        (
            "raise KeyError('no')",
            ["case 1 of own", 'golden.py", line 10, in own', "KeyError: 'no'"],
        ),
        ("time.sleep(600)", ["ran for over 2 s", 'golden.py", line 10 in own']),
        ("os._exit(3)", ["died with no traceback", "golden.py:own"]),
    ],
)
def test_a_failing_reference_says_why_and_leaves_no_process(tmp_path, ending, parts):
    write_spec(tmp_path, STARTS_PROCESSES + ending)
    limit = {"ASCEND_OPS_PYTHON_TIMEOUT": "2"} if "sleep" in ending else {}
    status, printed = command("check", "--spec", tmp_path, env=os.environ | limit)
    assert status == 2 and all(part in printed for part in parts), printed
    worker, *others = processes_in(printed)
    assert not Path(f"/proc/{worker}").exists()
    assert all(map(has_ended, others))


def test_check_does_not_pass_a_reference_that_gives_only_nan(tmp_path):
    folder = write_spec(tmp_path, "def own(x): return x * float('nan')")
    status, printed = command("check", "--spec", folder, "own", "--device", "cpu")
    assert status == 1 and "nothing but zeros, NaN and infinities" in printed


def test_a_command_that_is_killed_leaves_no_process(tmp_path):
    check = [
        *COMMAND,
        "check",
        "--spec",
        write_spec(tmp_path, STARTS_PROCESSES + "time.sleep(600)"),
    ]
    with subprocess.Popen(check, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as owner:
        said = next(line for line in owner.stderr if line.startswith(b"processes"))
        owner.send_signal(signal.SIGKILL)
    assert all(map(has_ended, processes_in(said.decode())))
