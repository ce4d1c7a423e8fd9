"""Where the indexing operators depart from PyTorch's: CANN takes more dtypes of indices."""

import torch

aten = torch.ops.aten


def with_long_index(operator):
    def formula(index, **others):
        return operator(index=torch.as_tensor(index, dtype=torch.int64), **others)

    return formula


def with_reduce(method):
    """PyTorch has another overload for each `reduce` but none."""

    def formula(self, dim, index, reduce, **values):
        options = {} if reduce == "none" else {"reduce": reduce}
        return method(self, dim, index, *values.values(), **options)

    return formula


def with_colons(operator):
    """CANN has an empty tensor where PyTorch has `None`."""

    def formula(indices, **others):
        return operator(indices=[index if index.numel() else None for index in indices], **others)

    return formula


def gather_v2(self, dim, index):
    if self.ndim == 0:
        return self
    return self[(slice(None),) * (dim % self.ndim) + (torch.atleast_1d(index),)]


def embedding_backward(grad_output, indices, num_weights, padding_idx, scale_grad_by_freq):
    padding_idx = -1 if padding_idx is None else padding_idx
    rows = grad_output.reshape(indices.numel(), grad_output.shape[-1])
    return aten.embedding_dense_backward(
        rows, indices.long().flatten(), num_weights, padding_idx, scale_grad_by_freq
    )


FORMULAS = {
    "embedding_dense_backward": embedding_backward,
    "gather_v2": gather_v2,
    "index.Tensor": with_colons(aten.index.Tensor),
    "index_put_": with_colons(aten.index_put_.default),
    "index_copy": with_long_index(aten.index_copy.default),
    "index_copy_": with_long_index(aten.index_copy_.default),
    "index_fill.int_Scalar": with_long_index(aten.index_fill.int_Scalar),
    "index_fill_.int_Scalar": with_long_index(aten.index_fill_.int_Scalar),
    "index_fill_listed": with_long_index(aten.index_fill.int_Scalar),
    "index_fill_listed_": with_long_index(aten.index_fill_.int_Scalar),
    "masked_select": lambda self, mask: self.masked_select(mask.bool()),
    "nonzero": lambda self, as_tuple: self.nonzero(as_tuple=as_tuple),
    "scatter.src": with_reduce(torch.Tensor.scatter),
    "scatter.value": with_reduce(torch.Tensor.scatter),
    "scatter_.src": with_reduce(torch.Tensor.scatter_),
    "scatter_.value": with_reduce(torch.Tensor.scatter_),
}
