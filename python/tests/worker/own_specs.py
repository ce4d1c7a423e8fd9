"""What the tests of specs that are loaded at run time share."""

import subprocess
import time
from pathlib import Path

from processes import COMMAND

HERE = Path(__file__).parent
ROOT = HERE.parents[2]
EXAMPLE = ROOT / "examples/own-spec"

SPEC = """
format: 2
name: own
doc: An operator.
args: {x: 'f32[N]'}
outputs: {y: 'f32[N]'}
reference: golden.py:own
samples: {sizes: [{N: 3}]}
"""


def write_spec(folder, python, **neighbours):
    """`python` defines `own(x)`. It may be bytes."""
    folder.mkdir(exist_ok=True)
    (folder / "own.yaml").write_text(SPEC)
    for name, text in {"golden": python, **neighbours}.items():
        (folder / f"{name}.py").write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def command(*arguments, **options):
    """The exit status of `ascend-ops`, and all that it prints."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    done = subprocess.run([*COMMAND, *arguments], timeout=600, **pipes, **options)
    return done.returncode, done.stdout


def has_ended(process):
    """A process that has lost its parent may stay a zombie, where nothing reaps it."""
    for _ in range(600):
        try:
            if Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] == "Z":
                return True
        except OSError:
            return True
        time.sleep(0.1)
    return False
