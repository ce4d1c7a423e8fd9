"""CANN also takes targets of i32."""

import torch


def with_long_target(operator):
    return lambda target, **others: operator(target=target.long(), **others)


FORMULAS = {
    "nll_loss_forward": with_long_target(torch.ops.aten.nll_loss_forward),
    "nll_loss_backward": with_long_target(torch.ops.aten.nll_loss_backward),
}
