"""Real residual streams and norm weights of SmolLM2, through `ascend-ops run` on three devices.

For each decoder layer it saves the attention's output, the residual stream and the weight of the
norm that follows, runs the fused add, norm and quantiser on them, and compares the files that come
back with the formula in PyTorch.

    pip install torch transformers
    python examples/smollm2_residuals.py [MODEL_NAME_OR_FOLDER] [--command 'cargo run -q --']
"""

import argparse
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from transformers import AutoModelForCausalLM, AutoTokenizer

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
DEVICES = ("reference", "cpu", "emulator")
TEXT = (
    "A lighthouse keeper climbed 112 steps each evening to light the lamp. "
    "Ships that saw its two short flashes knew that the harbour lay to the north."
)

Tensors = dict[str, Tensor]


class Errors(NamedTuple):
    """The largest distances from the formula."""

    steps: float
    scale: float
    wrong_sums: int

    def acceptable(self) -> bool:
        # The nearest step is at most half a step away; near a tie, either neighbour will do.
        return self.steps <= 0.51 and self.scale <= 1e-5 and self.wrong_sums == 0


def capture(name: str) -> tuple[list[Tensors], float]:
    """The operator's inputs in each layer, and the model's epsilon."""
    model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.bfloat16)
    layers: list[Tensors] = []
    for layer in model.model.layers:
        inputs = {"gamma": layer.post_attention_layernorm.weight.detach()}
        layer.self_attn.register_forward_hook(lambda _, __, out, to=inputs: to.update(x1=out[0]))
        layer.input_layernorm.register_forward_pre_hook(lambda _, x, to=inputs: to.update(x2=x[0]))
        layers.append(inputs)
    with torch.no_grad():
        model(**AutoTokenizer.from_pretrained(name)(TEXT, return_tensors="pt"))
    return layers, float(model.config.rms_norm_eps)


def errors(inputs: Tensors, epsilon: float, outputs: Tensors) -> Errors:
    total = inputs["x1"].double() + inputs["x2"].double()
    normed = total * torch.rsqrt(total.square().mean(-1, keepdim=True) + epsilon) * inputs["gamma"]
    scale = normed.abs().amax(-1) / 127
    return Errors(
        steps=float((outputs["y1"] - normed / scale[..., None]).abs().max()),
        scale=float((outputs["scale1"] / scale - 1).abs().max()),
        wrong_sums=int((outputs["x_out"] != inputs["x1"] + inputs["x2"]).sum()),
    )


def run(command: Sequence[str], inputs: Tensors, epsilon: float, device: str) -> Tensors:
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "in.safetensors"), Path(folder, "out.safetensors")
        save_file(inputs, source)
        flags = [f"--input={source}", f"--output={result}", f"--device={device}"]
        call = ["run", "add_rms_norm_dynamic_quant", f"--set=epsilon={epsilon}", *flags]
        subprocess.run([*command, *call], check=True, stdout=subprocess.DEVNULL)
        return load_file(result)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", nargs="?", default=MODEL)
    parser.add_argument("--command", default="ascend-ops", help="how to start ascend-ops")
    options = parser.parse_args()
    command = shlex.split(options.command)

    layers, epsilon = capture(options.model)
    largest = max(float(inputs["x2"].abs().max()) for inputs in layers)
    print(f"{len(layers)} layers of {list(layers[0]['x2'].shape)}, with values up to {largest:g}")
    passed = True
    for device in DEVICES:
        found = [errors(each, epsilon, run(command, each, epsilon, device)) for each in layers]
        agrees = all(each.acceptable() for each in found)
        worst = Errors(*map(max, zip(*found, strict=True)))
        print(
            f"{device:9}  y1 within {worst.steps:.4f} step, scale1 within {worst.scale:.1e}, "
            f"{worst.wrong_sums} wrong in x_out: {'agrees' if agrees else 'DIFFERS'}"
        )
        passed &= agrees
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
