"""Recording a release leaves no build that cargo would take for the checkout's."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_a_release_is_built_outside_the_checkouts_target_folder(tmp_path):
    # Stand-ins: git does nothing, and the first step of the build tells where it would go.
    for name, script in {"git": "", "python3": 'echo "$CARGO_TARGET_DIR"; exit 7'}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    target = tmp_path / "target"
    places = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "CARGO_TARGET_DIR": str(target)}
    done = subprocess.run(
        [ROOT / "ci/record-release"], env=os.environ | places, capture_output=True, text=True
    )
    assert done.returncode == 7, done.stderr
    used = Path(done.stdout.strip())
    assert used.is_absolute()
    assert used not in (target, ROOT / "target")
