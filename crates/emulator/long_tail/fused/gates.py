from torch import Tensor


def clipped_swiglu(
    x: Tensor,
    group_sizes: Tensor | None,
    dim: int,
    alpha: float,
    limit: float,
    bias: float,
    interleaved: bool,
) -> Tensor:
    """The axes from `dim` on count as one. Rows after the last group, which an NPU skips, are 0."""
    halved = list(x.shape)
    halved[dim] //= 2
    rows = x.flatten(dim).unsqueeze(0).flatten(0, -2)
    gate, linear = (rows[:, ::2], rows[:, 1::2]) if interleaved else rows.tensor_split(2, -1)
    gate = gate.clamp(max=limit)
    out = gate * (alpha * gate).sigmoid() * (linear.clamp(-limit, limit) + bias)
    if group_sizes is not None and not x.is_meta:
        out[int(group_sizes.sum()) :] = 0
    return out.reshape(halved)
