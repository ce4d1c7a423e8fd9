from torch import Tensor


def fake_quantize(
    self: Tensor, scale: Tensor, zero_point: Tensor, least: int, most: int
) -> tuple[Tensor, Tensor]:
    steps = ((self / scale).round() + zero_point).round()
    return (steps.clamp(least, most) - zero_point) * scale, (steps >= least) & (steps <= most)
