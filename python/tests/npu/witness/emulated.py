"""Runs a script on the emulator. torch_npu is slow to import, so one run serves many tests."""

import os
import pickle
import re
import sys
from pathlib import Path

from processes import run_command

HERE = Path(__file__).parent


def emulate(options, *arguments, queue="1"):
    """Runs Python with `arguments` under `ascend-ops emulate`."""
    environment = os.environ | {"TASK_QUEUE_ENABLE": queue}
    return run_command("emulate", *options, "--", sys.executable, *arguments, env=environment)


def record(script, folder, options, *arguments, queue="1", misused=()):
    """What a script pickles. Its arguments are that file, the trace, and `arguments`.

    `misused` names the functions that the script may misuse on purpose.
    """
    results, trace = folder / "results.pickle", folder / "trace.jsonl"
    options = [*options, "--trace", trace]
    run = emulate(options, HERE / script, results, trace, *arguments, queue=queue)
    output = run.stdout + run.stderr
    if reported := set(re.findall(r"ascend-ops emulator: misuse: (\w+)", run.stderr)):
        assert reported <= set(misused), output
        assert "the command's own status was 0" in run.stderr, output
    else:
        assert run.returncode == 0, output
    return pickle.loads(results.read_bytes())
