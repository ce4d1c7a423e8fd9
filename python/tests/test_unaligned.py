"""Tensors at odd addresses, such as the weights of a mapped file whose header is not padded."""

import pytest
import torch
from calls import DIFFERENTIABLE, OPERATORS, as_tuple, first_case, is_float, torch_op, with_grad
from torch.utils._pytree import tree_leaves, tree_map_only

import ascend_ops


def at_odd_address(tensor):
    if tensor.numel() == 0:
        return tensor
    buffer = bytearray(1 + tensor.nbytes)
    moved = torch.frombuffer(buffer, dtype=tensor.dtype, offset=1).view(tensor.shape)
    assert moved.data_ptr() % 2 == 1
    buffer[1:] = bytes(tensor.contiguous().flatten().view(torch.uint8).tolist())
    return moved


@pytest.mark.parametrize("name", OPERATORS)
def test_results_do_not_depend_on_the_address(name):
    args, kwargs = first_case(name, lambda args, _: tree_leaves(args)[0].numel() > 0)
    odd_args, odd_kwargs = tree_map_only(torch.Tensor, at_odd_address, (args, kwargs))
    actual, expected = torch_op(name)(*odd_args, **odd_kwargs), torch_op(name)(*args, **kwargs)
    torch.testing.assert_close(actual, expected, rtol=0, atol=0)


@pytest.mark.parametrize("name", DIFFERENTIABLE)
def test_gradients_do_not_depend_on_the_address(name):
    def gradients(args):
        args = with_grad(args)
        output = as_tuple(torch_op(name)(*args, **kwargs))[0]
        return torch.autograd.grad(output.float().square().sum(), list(filter(is_float, args)))

    args, kwargs = first_case(name)
    actual = gradients(tree_map_only(torch.Tensor, at_odd_address, args))
    torch.testing.assert_close(actual, gradients(args), rtol=0, atol=0)


def test_a_write_in_place_changes_its_rows_alone():
    cache = at_odd_address(torch.full((3, 4), 9.0))
    ascend_ops.npu_scatter_nd_update_(cache[:, 1:3], torch.tensor([[1]]), torch.ones(1, 2))
    assert cache.tolist() == [[9, 9, 9, 9], [9, 1, 1, 9], [9, 9, 9, 9]]
