import torch


def softcap(x, cap):
    return cap * torch.tanh(x / cap)


def gradients(grad_y, y, cap):
    return {"x": grad_y * (1 - (y / cap) ** 2)}
