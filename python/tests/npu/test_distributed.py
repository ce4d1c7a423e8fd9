"""The suite in python/tests/distributed, with HCCL and every tensor on an emulated NPU.

`DISTRIBUTED=all` runs all of it, on 2 and 4 ranks. The default is a part, on 2.
"""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from processes import COMMAND

SUITE = Path(__file__).parents[1] / "distributed"
SAMPLES = "test_each_spec_s_samples_with_any_dimension_split"
QUICK = [
    "test_lists_and_ints.py::test_a_downstream_operator_is_split_with_its_gradient[2]",
    "test_operators.py::test_unused_outputs_and_plain_or_ragged_weights[2]",
    "test_operators.py::test_tensor_parallel_splits_need_no_collective[2]",
    "test_ragged_moves.py::test_every_dtype_travels[2]",
    "test_ragged_moves.py::test_scattering_takes_the_source_values[2]",
    "test_ragged_moves.py::test_dtensors_convert_both_ways_with_gradients[2]",
    "test_ragged_training.py::test_norms[2]",
    "test_weight_check_ranks.py::test_every_layout_passes_and_a_wrong_element_names_its_ranks[2]",
]
# The suite's own calls of the mHC operators are f32 and narrow, which only their composed forms
# take. The specs' samples reach the entry points.
RUNS = {"quick": ("950", "always", QUICK)}
if os.environ.get("DISTRIBUTED") == "all":
    RUNS = {
        "all but the samples": ("950", "always", ["-k", f"not {SAMPLES}"]),
        "samples on the 950": ("950", "missing", ["-k", SAMPLES]),
        "ragged tensors on the A2": ("a2", "missing", ["-k", "test_ragged_ or test_example"]),
    }


@pytest.mark.parametrize(("soc", "compose", "selection"), RUNS.values(), ids=RUNS)
def test_the_distributed_suite(soc, compose, selection):
    emulate = [*COMMAND, "emulate", f"--soc={soc}"]
    tests = [sys.executable, "-m", "pytest", "-q", "-rs", "-p", "no:cacheprovider", *selection]
    done = subprocess.run(
        [*emulate, "--devices=4", "--", *tests],
        capture_output=True,
        text=True,
        cwd=SUITE,
        env=os.environ | {"RANKS_ON": "npu", "ASCEND_OPS_COMPOSE": compose},
    )
    print(done.stdout)
    assert done.returncode == 0, done.stderr
