"""The long tail on the emulator, called by torch_npu, against PyTorch on the CPU."""

import re

import pytest
import torch
from emulated import record
from long_tail.evaluation import CHOSEN, GROUPS, SPECS, evaluate, module

CASES = [(group, case) for group in GROUPS for case in module(group).CASES]
# One case gives it an index that is out of bounds.
MISUSED = ["aclnnMaxUnpool2d"]


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    specs = [part for group in CHOSEN for part in ("--spec", SPECS / group)]
    results = {}
    for soc in sorted({case.soc for _, case in CASES}):
        folder, options = tmp_path_factory.mktemp(soc), ["--soc", soc, *specs]
        # With no queue, one failure does not spoil the cases after it.
        results |= record("record_long_tail.py", folder, options, soc, queue="0", misused=MISUSED)
    return results


def functions(group):
    """The names in its specs. Comments and the paths of sources have none that start so."""
    texts = [file.read_text(encoding="utf-8") for file in (SPECS / group).glob("*.yaml")]
    return set(re.findall(r"\bacl(?:nn)?[A-Z]\w*", re.sub(r"#.*", "", "\n".join(texts))))


@pytest.mark.parametrize(("group", "case"), CASES, ids=str)
def test_agrees_with_the_cpu(recorded, group, case):
    result = recorded[group, case]
    assert functions(group) & {call["call"] for call in result["calls"]}, result["error"]
    if case.says:
        assert case.says in (result["error"] or "")
        return
    assert result["error"] is None
    for actual, expected in zip(result["outputs"], evaluate(group, case, "cpu"), strict=True):
        if not torch.is_tensor(expected):
            assert actual == expected
            continue
        if expected.dtype == torch.float32 and actual.dtype == case.dtype:
            expected = expected.to(case.dtype)
        torch.testing.assert_close(actual, expected.detach(), equal_nan=True)


@pytest.mark.parametrize("group", GROUPS)
def test_every_function_is_reached(recorded, group):
    passing = [recorded[group, case] for case in module(group).CASES if not case.says]
    reached = {call["call"] for result in passing for call in result["calls"]}
    assert functions(group) - reached == set()
