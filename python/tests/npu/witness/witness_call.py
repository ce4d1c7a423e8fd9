"""One call of `witness_cases.py`: its tensors, and the machines that take it."""

from dataclasses import dataclass, field

import torch

MACHINES = {
    "a2": ["--soc", "a2"],
    "950": ["--soc", "950"],
    "a3-cann8.1": ["--soc", "a3", "--cann", "8.1"],
}


def in_format(tensor, format, factor=None):
    torch.npu.config.allow_internal_format = True
    try:
        return torch.ops.npu.npu_format_cast(tensor, format, customize_dtype=factor)
    finally:
        torch.npu.config.allow_internal_format = False


def in_nz(tensor):
    """With tiles that are 32 bytes wide, which for i32 is not the default."""
    return in_format(tensor, 29, tensor.dtype if tensor.dtype == torch.int32 else None)


@dataclass
class Drawn:
    """A tensor to draw: normal values, or integers below `below`, or the given `values`.

    The layout `causal` is a dense mask that is set above its diagonal. `nz` is in that format, and
    `zn` is the transpose of such a tensor.
    """

    shape: tuple
    dtype: torch.dtype = torch.float32
    layout: str = "dense"
    below: int | None = None
    values: list | None = None
    requires_grad: bool = False

    def on(self, device, generator):
        if self.layout == "causal":
            return torch.ones(self.shape, dtype=self.dtype).triu(1).to(device)
        if self.values is not None:
            values = torch.tensor(self.values).reshape(self.shape)
        elif self.below is not None:
            values = torch.randint(self.below, self.shape, generator=generator)
        else:
            values = torch.randn(self.shape, generator=generator)
        values = values.to(self.dtype)
        if self.layout == "transposed":
            return values.mT.contiguous().to(device).mT
        if self.layout == "nz":
            return in_nz(values.to(device))
        if self.layout == "zn":
            return in_nz(values.mT.contiguous().to(device)).mT
        if self.layout == "sliced":
            return torch.nn.functional.pad(values, (8, 8)).to(device)[..., 8:-8]
        return values.to(device).requires_grad_(self.requires_grad)


@dataclass
class Case:
    operator: str
    args: list
    keywords: dict = field(default_factory=dict)
    machines: tuple = tuple(MACHINES)
    # By position, for the outputs that are not written in full: how many slices are.
    written: dict = field(default_factory=dict)

    def draw(self, device):
        generator = torch.Generator().manual_seed(0)

        def value(given):
            if isinstance(given, list):
                return list(map(value, given))
            return given.on(device, generator) if isinstance(given, Drawn) else given

        return [value(arg) for arg in self.args], {k: value(v) for k, v in self.keywords.items()}

    def __str__(self):
        def text(given):
            if isinstance(given, list):
                return f"[{', '.join(map(text, given))}]"
            if not isinstance(given, Drawn):
                return str(given)
            return f"{given.dtype}{list(given.shape)}{given.layout[0]}"

        parts = [*map(text, self.args), *(f"{k}={text(v)}" for k, v in self.keywords.items())]
        return f"{self.operator}({','.join(parts)})".replace("torch.", "").replace(" ", "")
