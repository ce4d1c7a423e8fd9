"""The torchrun example, as its users start it."""

import os
import re
import subprocess
from pathlib import Path

from processes import TORCHRUN
from rank_pool import DEVICE

EXAMPLE = Path(__file__).parents[3] / "examples" / "train_mhc_ragged.py"


def torchrun(ranks, *arguments):
    variables = os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
    # The example chooses that itself, whatever the rest of the suite runs with.
    variables.pop("ASCEND_OPS_COMPOSE", None)
    finished = subprocess.run(
        [*TORCHRUN, f"--nproc-per-node={ranks}", EXAMPLE, f"--device={DEVICE}", *arguments],
        env=variables,
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert finished.returncode == 0, finished.stdout + finished.stderr
    assert "match a single process's" in finished.stdout
    steps = re.findall(r"step (\d+): loss (\S+), in a single process (\S+)", finished.stdout)
    return {int(step): (float(ours), float(single)) for step, ours, single in steps}


def test_training_stops_on_four_ranks_and_resumes_on_two(tmp_path):
    first = torchrun(4, "--steps=5", f"--save={tmp_path / 'state'}")
    second = torchrun(2, "--steps=10", f"--resume={tmp_path / 'state'}")
    assert [*first, *second] == list(range(1, 11))
    assert all(abs(ours - single) < 1e-4 for ours, single in (first | second).values())
    assert second[10][0] < 0.8 * first[1][0]
