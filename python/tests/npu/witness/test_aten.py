"""The core operators on the emulator, called by torch_npu, against PyTorch on the CPU."""

import re

import pytest
import torch
from aten_cases import CASES, RANDOM, evaluate
from emulated import HERE, record
from optimizer_cases import TRAINING, train

# torch_npu makes these with other operators. `ascend-ops check` calls them.
UNREACHED = {
    "aclnnArgsort",
    "aclnnCast",
    "aclnnGatherV2",
    "aclnnGeluBackwardV2",
    "aclnnGeluV2",
    "aclnnHardswishBackward",
    "aclnnIndexFillTensor",
    "aclnnInplaceBitwiseOrScalar",
    "aclnnInplaceBitwiseOrTensor",
    "aclnnInplaceIndexFillTensor",
    "aclnnInplaceNeg",
    "aclnnInplaceRound",
    "aclnnInplaceTrunc",
    "aclnnIsInf",
    "aclnnPermute",
    "aclnnSlice",
    "aclnnTopk",
}


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    # With no queue, one failure does not spoil the cases after it.
    return record("record_aten.py", tmp_path_factory.mktemp("aten"), [], queue="0")


@pytest.mark.parametrize(("text", "dtype"), CASES, ids=str)
def test_agrees_with_the_cpu(recorded, text, dtype):
    result = recorded[text, dtype]
    assert result["error"] is None
    for actual, expected in zip(result["outputs"], evaluate(text, dtype, "cpu"), strict=True):
        if torch.is_tensor(expected):
            torch.testing.assert_close(actual, expected, equal_nan=True)
        else:
            assert actual == expected


@pytest.mark.parametrize("name", TRAINING)
def test_a_step_of_training_agrees_with_the_cpu(recorded, name):
    result = recorded[name]
    assert result["error"] is None
    assert TRAINING[name][-1] in {call["call"] for call in result["calls"]}
    torch.testing.assert_close(result["outputs"], train(name, "cpu"))


def test_every_listed_operator_is_reached(recorded):
    core = (HERE.parents[3] / "docs/aten.md").read_text(encoding="utf-8")
    listed = set(re.findall(r"`(aclnn\w+)`", core))
    reached = {call["call"] for result in recorded.values() for call in result["calls"]}
    # The long tail's cases for casts reach those that need a weight in NZ.
    assert {name for name in listed - reached if not name.endswith("Nz")} == UNREACHED


@pytest.fixture
def drawn(recorded):
    return {name: recorded[text, torch.float32]["outputs"] for name, text in RANDOM.items()}


def test_random_numbers_have_their_distribution(drawn):
    (normal,), (uniform,), (integers,) = drawn["normal"], drawn["uniform"], drawn["integers"]
    assert (normal.mean().item(), normal.std().item()) == pytest.approx((3, 2), abs=0.06)
    assert ((normal - 3).abs() < 2).float().mean().item() == pytest.approx(0.683, abs=0.02)
    assert uniform.min() == 1 and uniform.max() < 2
    assert uniform.float().mean().item() == pytest.approx(1.5, abs=0.02)
    assert (integers + 2).bincount().tolist() == pytest.approx([4000] * 5, abs=250)
    permutation = drawn["permutation"][0].tolist()
    assert sorted(permutation) == list(range(100)) != permutation


def test_multinomial_draws_by_weight(drawn):
    (again,), (once,) = drawn["drawn"], drawn["drawn_once"]
    for indices in [again, once[:, 0]]:
        assert indices.bincount().tolist() == pytest.approx([2500, 0, 7500, 10000], rel=0.06)
    assert (once.sort().values == torch.tensor([0, 2, 3])).all()
    # With the weight of 4 gone, that of 3 is three quarters of the rest.
    second = once[once[:, 0] == 3, 1]
    assert (second == 2).float().mean().item() == pytest.approx(0.75, abs=0.02)


def test_random_numbers_follow_the_seed(drawn):
    first, same_seed, other_seed = drawn["seeded"]
    assert first.equal(same_seed) and not first.equal(other_seed)
    assert not torch.equal(*drawn["successive"])
