"""Random changes to the arguments of a call. Some leave it valid, and most do not."""

import math

import torch
from torch import Tensor
from torch.utils._pytree import tree_leaves, tree_map

# Without f64, which stands for f32 in a call to the reference.
DTYPES = [
    *(torch.bool, torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64),
    *(torch.float16, torch.bfloat16, torch.float32, torch.complex64),
]
LARGEST = 1 << 16


def reshaped(tensor, shape):
    """Its elements in turn, as often as needed. A large one has none."""
    count = math.prod(shape)
    if tensor.is_meta or count > LARGEST:
        return torch.empty(shape, dtype=tensor.dtype, device="meta")
    if not tensor.numel():
        return torch.zeros(shape, dtype=tensor.dtype)
    return tensor.flatten()[torch.arange(count) % tensor.numel()].view(shape)


def near(number, random):
    return random.choice([0, 1, 2, number - 1, number + 1, 2 * number, -number])


def changed_tensor(tensor, random):
    shape, axis = list(tensor.shape), random.randrange(tensor.ndim or 1)
    match random.choice(["size", "more axes", "fewer axes", "dtype", "strides", "value"]):
        case "size" if shape:
            shape[axis] = abs(near(shape[axis], random))
        case "more axes":
            shape.insert(axis, random.randint(1, 2))
        case "fewer axes" if shape:
            del shape[axis]
        case "dtype" if not tensor.is_complex():
            return tensor.to(random.choice(DTYPES))
        case "strides" if tensor.ndim >= 2:
            return tensor.mT.contiguous().mT
        case "value" if tensor.numel() and not (tensor.is_meta or tensor.is_floating_point()):
            values = tensor.flatten().clone()
            values[random.randrange(len(values))] = torch.tensor(random.randint(-2, 3))
            return values.view(shape)
    return reshaped(tensor, shape)


def changed(value, random):
    match value:
        case Tensor():
            return changed_tensor(value, random)
        case bool():
            return not value
        case int():
            return near(value, random)
        case float():
            return float(near(value, random))
        case torch.dtype():
            return random.choice(DTYPES)
        case str():
            return value.swapcase()
        case [_, *_]:
            at = random.randrange(len(value))
            middle = random.choice([[], [value[at]] * 2, [changed(value[at], random)]])
            return [*value[:at], *middle, *value[at + 1 :]]
    return value


def with_size_changed(values, random):
    """One number becomes another wherever it occurs, so that sizes which agreed still do."""
    sizes = [
        size for leaf in tree_leaves(values) if isinstance(leaf, Tensor) for size in leaf.shape
    ]
    old = random.choice(sizes or [1])
    new = abs(near(old, random))

    def replace(leaf):
        if isinstance(leaf, Tensor) and old in leaf.shape:
            return reshaped(leaf, [new if size == old else size for size in leaf.shape])
        return new if type(leaf) is int and leaf == old else leaf

    return tree_map(replace, values)


def perturbed(values, other, random):
    """`values` with a few changes. `other` is another call of the operator, to borrow from."""
    values = list(values)
    for _ in range(random.choice([1, 1, 2, 3])):
        at = random.choice([at for at, value in enumerate(values) if value is not None] or [0])
        match random.choice(["change", "change", "change", "size", "size", "borrow", "drop"]):
            case "change":
                values[at] = changed(values[at], random)
            case "size":
                values = with_size_changed(values, random)
            case "borrow":
                at = random.randrange(len(values))
                values[at] = other[at]
            case "drop":
                values[at] = None
    return values
