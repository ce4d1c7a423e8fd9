"""An operator that works in place follows torch's rules, and writes nothing if it refuses."""

import contextlib

import pytest
import torch

import ascend_ops

ROW = torch.tensor([[1]])


def ours(target, updates):
    return ascend_ops.npu_scatter_nd_update_(target, ROW, updates)


def torchs(target, updates):
    return target.index_put_((ROW[0],), updates)


def leaf():
    return torch.zeros(4, 3, requires_grad=True)


def view_made_under(mode, base):
    with mode():
        return base[:2]


def inference_tensor():
    with torch.inference_mode():
        return torch.zeros(4, 3)


class Identity(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return x

    @staticmethod
    def backward(ctx, grad):
        return grad


TARGETS = {
    "plain": lambda: torch.zeros(4, 3),
    "strided view": lambda: torch.zeros(4, 6)[:, ::2],
    "leaf": leaf,
    "view of a leaf": lambda: leaf()[:2],
    "detached leaf": lambda: leaf().detach(),
    "result": lambda: leaf() * 1,
    "view of a result": lambda: (leaf() * 1)[:2],
    "chunk of a plain tensor": lambda: torch.zeros(4, 3).chunk(2)[0],
    "chunk of a result": lambda: (leaf() * 1).chunk(2)[0],
    "no_grad view of a plain tensor": lambda: view_made_under(torch.no_grad, torch.zeros(4, 3)),
    "no_grad view of a result": lambda: view_made_under(torch.no_grad, leaf() * 1),
    "inference view of a result": lambda: view_made_under(torch.inference_mode, leaf() * 1),
    "view from a custom Function": lambda: Identity.apply(leaf() * 1),
    "inference tensor": inference_tensor,
    "view of an inference tensor": lambda: inference_tensor()[:2],
}


@pytest.mark.parametrize("mode", [contextlib.nullcontext, torch.no_grad, torch.inference_mode])
@pytest.mark.parametrize("updates_need_grad", [False, True])
@pytest.mark.parametrize("kind", TARGETS)
def test_it_accepts_what_index_put_accepts(kind, updates_need_grad, mode):
    def version(tensor):
        return None if tensor.is_inference() else tensor._version

    target, model = TARGETS[kind](), TARGETS[kind]()
    updates, before = torch.ones(1, 3, requires_grad=updates_need_grad), version(target)
    with mode():
        try:
            torchs(model, updates)
        except RuntimeError:
            with pytest.raises(RuntimeError, match=r"^npu_scatter_nd_update_: `self` is "):
                ours(target, updates)
            assert not target.detach().any()
            assert version(target) == before
            return
        assert ours(target, updates) is target
    assert torch.equal(target.detach(), model.detach())
    assert (version(target), target.requires_grad) == (version(model), model.requires_grad)


@pytest.mark.parametrize("recording", [False, True])
@pytest.mark.parametrize(
    ("views", "message"),
    [
        (lambda base: (base[:1].expand(4, 3), torch.ones(1, 3)), "overlaps itself"),
        (lambda base: (base, base[:1]), "overlaps `updates`"),
    ],
)
def test_an_overlap_is_refused(views, message, recording):
    values = torch.arange(12.0).view(4, 3)
    base = values.clone().requires_grad_(recording) * 1
    with pytest.raises(RuntimeError, match=message):
        ours(*views(base))
    assert torch.equal(base, values)
    assert base._version == 0


def test_a_write_ends_copy_on_write_sharing():
    original = torch.zeros(4, 3)
    assert ours(original._lazy_clone(), torch.ones(1, 3)).sum() == 3
    assert not original.any()
