"""PyTorch's OpInfo database under the unmodified torch_npu, against the CPU.

`OPINFO` chooses the entries: a number of seeded ones, names with commas between them, or `all`.
"""

import os
import pickle
import re
from collections import Counter

import pytest
from emulated import HERE, emulate
from opinfo_outcomes import Outcome, known_faults

CHOICE = os.environ.get("OPINFO", "100")
FAULTS = {Outcome.FAILS, Outcome.DIFFERS, Outcome.CRASHES, Outcome.HANGS}
MISUSE = 86


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    file = tmp_path_factory.mktemp("opinfo") / "results.pickle"
    # With no queue, one failure does not spoil the calls after it.
    ran = emulate([], HERE / "record_opinfo.py", file, CHOICE, queue="0")
    assert ran.returncode in (0, MISUSE), ran.stderr
    return pickle.loads(file.read_bytes()), ran.stderr


def test_only_the_known_entries_go_wrong(run):
    results, _ = run
    known, surprises = known_faults(), {}
    for name, modes in results.items():
        faults = [(mode, outcome) for mode, (outcome, _) in modes.items() if outcome in FAULTS]
        if next(iter(faults), None) != known.get(name):
            surprises[name] = modes
    assert not surprises


def test_the_only_misuse_is_a_dtype_that_the_chip_lacks(run):
    _, summary = run
    misuses = "".join(re.findall(r"emulate: misuse:\n((?:  .*\n)+)", summary)).splitlines()
    assert [misuse for misuse in misuses if "[chip-dtype]" not in misuse] == []


def test_seven_entries_in_ten_are_computed_on_the_npu_and_equal(run):
    results, _ = run
    for mode in ("f32", "bf16", "backward"):
        print(mode, Counter(modes[mode][0].value for modes in results.values() if mode in modes))
    equal = [name for name, modes in results.items() if modes["f32"][0] is Outcome.EQUAL]
    assert len(equal) >= 490 / 703 * len(results)
