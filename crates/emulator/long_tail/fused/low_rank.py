from torch import Tensor


def add_lora(
    y: Tensor, x: Tensor, up: Tensor, indices: Tensor, down: Tensor | None, scale: float, start: int
) -> Tensor:
    """A row with a negative index has no adapter."""
    for adapter, weight in enumerate(up):
        rows = indices == adapter
        narrow = x[rows] if down is None else x[rows] @ down[adapter].T
        y[rows, start : start + len(weight)] += scale * narrow @ weight.T
    return y
