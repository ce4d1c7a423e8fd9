"""Runs test code in a process of its own."""

import subprocess
import sys
import textwrap


def run_python(source):
    command = [sys.executable, "-c", "import torch, ascend_ops\n" + textwrap.dedent(source)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()
