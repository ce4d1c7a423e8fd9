"""verify_weights in one process, with PyTorch's own operations as the oracle."""

import itertools
import pickle

import pytest
import torch
from safetensors.torch import save_file

from ascend_ops.checkpoint import (
    WeightCheckError,
    WeightMismatchError,
    _local,
    _shards,
    verify_weights,
)

FLOAT8 = [
    torch.float8_e4m3fn,
    torch.float8_e4m3fnuz,
    torch.float8_e5m2,
    torch.float8_e5m2fnuz,
    torch.float8_e8m0fnu,
]
FLOATS = [torch.float16, torch.bfloat16, torch.float32, torch.float64]


@pytest.fixture
def check(tmp_path):
    torch.manual_seed(0)
    paths = (tmp_path / f"{n}.safetensors" for n in itertools.count())

    def run(reference, model, *rules, **options):
        save_file(reference, path := next(paths))
        options = {"verbose": False, "raise_on_failure": False} | options
        return verify_weights(model, path, conversions={"rules": rules}, **options)

    return run


def results(report):
    return {row.name: row.result for row in report.tensors}


def steps(*steps):
    return {"from": "w", "steps": steps}


def every_value(dtype):
    bits = {1: torch.uint8, 2: torch.int16}[dtype.itemsize]
    return torch.arange(256**dtype.itemsize).to(bits).view(dtype)


@pytest.mark.parametrize("target", FLOAT8 + FLOATS, ids=str)
def test_casts_round_as_torch_does(check, target):
    # All 16-bit values hold every tie and subnormal of the 8-bit types.
    sources = [every_value(dtype) for dtype in [*FLOAT8, torch.float16, torch.bfloat16]]
    sources += [torch.randn(9999) * 50, torch.randn(9999, dtype=torch.float64) * 50]
    for source in sources:
        source = source[source.double().isfinite() & source.to(target).double().isfinite()]
        cast = source.to(target)
        assert results(check({"w": source}, {"w": cast}, steps({"cast": target}))) == {"w": "EXACT"}
        (row,) = check({"w": source}, {"w": cast}).tensors
        changed = source.double().view(torch.int64) != cast.double().view(torch.int64)
        assert (row.exact_reference_mismatches, row.load_dtype_mismatches) == (changed.sum(), 0)
        assert row.max_abs_error == (source.double() - cast.double()).abs().max()


@pytest.mark.parametrize("dtype", [*FLOAT8, torch.float16, torch.bfloat16], ids=str)
def test_each_value_that_is_not_finite_fails_alone(check, dtype):
    values = every_value(dtype)
    finite = values.float().isfinite()
    apart = {str(n): value.clone() for n, value in enumerate(values[~finite])}
    tensors = apart | {"finite": values[finite]}
    expected = dict.fromkeys(apart, "MISMATCH") | {"finite": "EXACT"}
    assert results(check(tensors, tensors)) == expected


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_arithmetic_rounds_as_torch_does(check, dtype):
    w = (torch.randn(5000) * 0.02).to(dtype)
    for model, rule in [
        (w + 1, steps({"shift": 1})),
        (w * 0.1 - 1e-3, steps({"scale": 0.1}, {"shift": -1e-3})),
        ((w.float() + 1e-5).to(dtype), steps({"cast": "f32"}, {"shift": 1e-5}, {"cast": dtype})),
    ]:
        assert results(check({"w": w}, {"w": model}, rule)) == {"w": "EXACT"}
        assert results(check({"w": w}, {"w": w + 0.5}, rule)) == {"w": "MISMATCH"}


def test_rotary_permutation_and_grouped_qkv(check):
    q, k, v = torch.randn(48, 10), torch.randn(16, 10), torch.randn(16, 10)
    rotated = q.view(6, 2, 4, 10).transpose(1, 2).reshape(48, 10)
    grouped = torch.cat([part.view(2, -1, 10) for part in (rotated, k, v)], 1).view(80, 10)
    rotate = {"from": "q", "steps": [{"reshape": [6, 2, 4, 10]}, {"permute": [0, 2, 1, 3]}]}
    group = [{"reshape": [2, -1, 10]}, {"concat": 1}, {"reshape": [-1, 10]}]
    fuse = {"from": ["q", "k", "v"], "to": "qkv", "steps": group}
    reference = {"q": q, "k": k, "v": v}
    assert check(reference, {"qkv": grouped}, rotate, fuse)
    expected = {"q": "MISMATCH", "k": "EXACT", "v": "EXACT"}
    assert results(check(reference, {"qkv": grouped}, fuse)) == expected


def test_experts_are_fused_and_then_stacked(check):
    gate, up = torch.randn(2, 2, 11, 6, 4)
    reference = {
        f"{layer}.{expert}.{name}": tensor[layer, expert].clone()
        for layer, expert in itertools.product(range(2), range(11))
        for name, tensor in [("gate", gate), ("up", up)]
    }
    model = {f"{layer}.experts": torch.cat([gate, up], 2)[layer].mT for layer in range(2)}
    fuse = {"from": ["<l>.<e>.gate", "<l>.<e>.up"], "to": "<l>.<e>.w", "steps": [{"concat": 0}]}
    turn_and_stack = [{"permute": [1, 0]}, {"stack": 0}]
    stack = {"from": "<l>.<e>.w", "to": "<l>.experts", "steps": turn_and_stack}
    assert check(reference, model, fuse, stack).summary.exact_tensors == 44


def test_views_are_staged_in_tiles_with_progress(check, monkeypatch, capsys):
    monkeypatch.setattr(_shards, "STAGING_BYTES", 20)
    monkeypatch.setattr(_local, "PROGRESS_SECONDS", 0)
    model = {"t": torch.randn(7, 9).T, "e": torch.randn(3).expand(4, 3), "s": torch.tensor(True)}
    model["negated"] = torch.randn(1, dtype=torch.complex64).conj().imag
    reference = {name: tensor.resolve_neg().contiguous().clone() for name, tensor in model.items()}
    assert check(reference, model, verbose=True)
    printed = capsys.readouterr()
    assert "PASS" in printed.out and "rank 0 has compared 100%" in printed.err
    model["t"][8, 6] = 0
    assert check(reference, model).tensors[0].first_difference.reference_index == (8, 6)


def test_a_second_name_for_the_same_memory_needs_no_rule(check):
    w = torch.randn(4, 4)
    report = check({"embed": w}, {"embed": w, "head": w.detach(), "extra_state": "text"})
    assert report.passed and report.ignored == ("extra_state", "head")
    for other in (w.clone(), w.T):
        assert results(check({"embed": w}, {"embed": w, "head": other}))["head"] == "INCOMPLETE"
    assert results(check({"embed": w, "head": -w}, {"embed": w, "head": w}))["head"] == "MISMATCH"


def test_a_failure_raises_with_its_report(check):
    model = torch.nn.Linear(3, 2)
    with pytest.raises(WeightMismatchError, match=r"bias is \[2\] in rank 0") as failure:
        check(model.state_dict() | {"bias": torch.ones(3)}, model, raise_on_failure=True)
    report = pickle.loads(pickle.dumps(failure.value)).report
    assert not report and results(report) == {"bias": "MISMATCH", "weight": "EXACT"}


def test_what_cannot_be_read_or_tracked_is_an_error(check):
    w, freed = torch.ones(2, 2), torch.ones(2, 2)
    freed.untyped_storage().resize_(0)
    for model, rules, message in [
        (w.to_sparse(), [], "expected a dense tensor"),
        (w.cfloat(), [], "complex64"),
        (freed, [], "storage has been freed"),
        (w, [steps(torch.sigmoid)], "cannot be tracked"),
        (w, [steps({"matmul": "w"})], "matmul"),
    ]:
        with pytest.raises(WeightCheckError, match=message):
            check({"w": w}, {"w": model}, *rules)


def test_an_undeclared_cast_must_not_ruin_a_weight(check):
    tiny = torch.randn(64, 64) * 5e-4
    large = torch.tensor([1.0, 1000.0])
    reference = {"tiny": tiny, "large": large, "usual": torch.rand(64) + 1}
    model = {name: w.to(torch.float8_e4m3fn) for name, w in reference.items()}
    report = check(reference, model)
    assert results(report) == {"tiny": "MISMATCH", "large": "MISMATCH", "usual": "DTYPE_CAST"}
    assert report.summary.zeroed_elements == (model["tiny"].float() == 0).sum()
    assert report.summary.saturated_elements == 1
    assert "usual (cast from f32 to f8_e4m3)" in str(report)
    assert check(reference, model, {"from": "*", "steps": [{"cast": torch.float8_e4m3fn}]})


def test_padding_repeats_edges_as_torch_does(check):
    w = torch.randn(1, 5, 3)
    padded = torch.nn.functional.pad(w, (2, 1, 0, 3), mode="replicate")
    rows = {"pad": {"dim": 1, "multiple": 8, "mode": "replicate"}}
    columns = {"pad": {"dim": 2, "before": 2, "after": 1, "mode": "replicate"}}
    assert check({"w": w}, {"w": padded}, steps(rows, columns))


def test_a_differing_prefix_is_named(check):
    model = torch.nn.Linear(3, 2)
    (warning,) = check(model.state_dict(), torch.nn.ModuleDict({"net": model})).warnings
    assert '{from: "*", to: "net.*"}' in warning
