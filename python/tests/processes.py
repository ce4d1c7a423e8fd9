"""Runs test code, or the command, in a process of its own."""

import subprocess
import sys
import textwrap

COMMAND = [sys.executable, "-m", "_ascend_ops_command"]
LOOPBACK = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
TORCHRUN = [sys.executable, "-m", "torch.distributed.run", *LOOPBACK]


def run_command(*arguments, **options):
    """The finished `ascend-ops`, with what it has printed."""
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=1200, **options)


def run_python(source):
    command = [sys.executable, "-c", "import torch, ascend_ops\n" + textwrap.dedent(source)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()
