from torch import Tensor

# The slope at which Swish comes closest to GELU.
FAST_GELU = 1.702


def swish(x: Tensor, beta: float | None) -> Tensor:
    return x * (x if beta is None else beta * x).sigmoid()
