import torch
from torch import Tensor


def update_scale(
    scale: Tensor,
    tracker: Tensor,
    found_inf: Tensor,
    growth: float,
    backoff: float,
    interval: int,
    new_scale: Tensor,
    new_tracker: Tensor,
) -> tuple[Tensor, Tensor]:
    before = scale.clone()
    torch._amp_update_scale_(scale, tracker, found_inf, growth, backoff, interval)
    # The scale stops growing where its own dtype would overflow, which may be before f32 does.
    scale = torch.where(scale.to(new_scale.dtype).isfinite(), scale, before)
    return scale.view(new_scale.shape), tracker.view(new_tracker.shape)


def update_moments(m: Tensor, v: Tensor, grad: Tensor, beta1: float, beta2: float) -> None:
    m.lerp_(grad, 1 - beta1)
    v.lerp_(grad.square(), 1 - beta2)


def adam(self: Tensor, m: Tensor, v: Tensor, grad: Tensor, nesterov: bool, *numbers: float) -> None:
    """The powers are those of this step, and `eps` is not corrected for bias."""
    *powers, lr, beta1, beta2, eps = numbers
    first, second = 1 - torch.tensor(powers, dtype=torch.float64)
    update_moments(m, v, grad, beta1, beta2)
    direction = m.lerp(grad, 1 - beta1) if nesterov else m
    self -= lr * second.sqrt() / first * direction / (v.sqrt() + eps)


def adamw(
    self: Tensor, m: Tensor, v: Tensor, grad: Tensor, max_v: Tensor | None, *numbers: float
) -> None:
    """The powers are those of the last step. With `max_v`, it is `v` that keeps the maximum."""
    power1, power2, lr, decay, beta1, beta2, eps = numbers
    update_moments(m, v, grad, beta1, beta2)
    if max_v is not None:
        v.clamp_(min=max_v)
    deviation = (v / (1 - power2 * beta2)).sqrt() + eps
    self.mul_(1 - lr * decay).sub_(lr * m / (1 - power1 * beta1) / deviation)
