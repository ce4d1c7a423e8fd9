"""SmolLM2 with int8 weights and activations (W8A8) in every decoder layer.

Each layer runs the fused residual add, norm and quantiser, the int8 matrix product and SwiGLU.
Prints a reply, the perplexity on a fixed text and the decoding speed, beside the bf16 model's.

    pip install torch transformers
    python examples/smollm2_w8a8.py [MODEL_NAME_OR_FOLDER]
"""

import argparse
import copy
import statistics
import time
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.models.llama.modeling_llama import apply_rotary_pos_emb

import ascend_ops

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
QUESTION = "What is the capital of France?"

# The smoothing factors come from the first text, and perplexity is measured on the second.
CALIBRATION_TEXT = """\
A river begins as rain on high ground. The water gathers in small streams, which join one another \
on their way down, and by the time it reaches the plain it is wide enough for boats. Towns grew \
where it could be crossed, and in 1850 most of their trade still went by water.

To sort a list in Python, call sorted(items), or items.sort() to change the list in place. Both \
take a key function, and both keep equal elements in their original order.

"Did you remember the tickets?" she asked. He searched his pockets, smiled, and held up two."""

EVALUATION_TEXT = """\
Bread is made from flour, water, salt and yeast. When the flour is mixed with water, two of its \
proteins join to form gluten, which makes the dough elastic. The yeast feeds on sugars in the \
flour and gives off carbon dioxide, and the gluten traps this gas in small bubbles, so that the \
dough rises. In the oven the bubbles expand, the starch sets, and the crust turns brown.

The Moon has no light of its own. We see it because it reflects the light of the Sun, and as it \
travels around the Earth we see more or less of its bright side. It takes about twenty-nine days \
to go from one full moon to the next. Its gravity also pulls on the oceans, which is why most \
coasts have two high tides a day.

A computer stores a number as a row of bits. With eight bits it can tell apart 256 different \
values, and with sixteen bits more than sixty-five thousand. Using fewer bits saves memory and \
time, but each value must then be rounded to the nearest one that can be stored, and the errors \
may add up over a long calculation.

The old station stood at the end of the village, where the road turned towards the hills. Only \
two trains stopped there each day, one in the morning and one in the evening. The man who sold \
the tickets also swept the platform, watered the flowers and knew every passenger by name."""


class QuantLinear(nn.Module):
    """Linear layers that share an input, as one int8 matrix with a scale per output channel.

    A few input channels are far larger than the rest, and would take up the whole int8 range. So
    inputs are multiplied by `smooth` as they are quantised, and the weights are divided by it.
    """

    def __init__(self, layers: list[nn.Linear], input_peaks: Tensor) -> None:
        super().__init__()
        weight = torch.cat([layer.weight.detach() for layer in layers]).float()
        smooth = (weight.abs().amax(0) / input_peaks.clamp(min=1e-5)).sqrt().bfloat16()
        quantised, scale = ascend_ops.npu_dynamic_quant((weight / smooth).bfloat16())
        self.smooth = nn.Buffer(smooth)
        self.weight = nn.Buffer(quantised.T)
        self.scale = nn.Buffer(scale)
        self.widths = [layer.out_features for layer in layers]

    def multiply(self, x: Tensor, x_scale: Tensor) -> Tensor:
        """The product with rows that are smoothed and quantised already."""
        return ascend_ops.npu_quant_matmul(
            x, self.weight, self.scale, pertoken_scale=x_scale, output_dtype=torch.bfloat16
        )

    def forward(self, x: Tensor) -> Tensor:
        return self.multiply(*ascend_ops.npu_dynamic_quant(x, smooth_scales=self.smooth))


class QuantLayer(nn.Module):
    """A Llama decoder layer in W8A8.

    It leaves its last residual add to the next layer's fused norm, so it takes and returns a pair
    of tensors whose sum is the hidden state.
    """

    def __init__(self, layer: Any, peaks: dict[nn.Module, Tensor]) -> None:
        super().__init__()
        attention, mlp = layer.self_attn, layer.mlp

        def quantise(*layers: nn.Linear) -> QuantLinear:
            return QuantLinear(list(layers), peaks[layers[0]])

        self.qkv = quantise(attention.q_proj, attention.k_proj, attention.v_proj)
        self.out = quantise(attention.o_proj)
        self.gate_up = quantise(mlp.gate_proj, mlp.up_proj)
        self.down = quantise(mlp.down_proj)
        self.attention_norm, self.mlp_norm = layer.input_layernorm, layer.post_attention_layernorm
        self.index, self.head_dim = attention.layer_idx, attention.head_dim

    def forward(
        self,
        hidden: Tensor | tuple[Tensor, Tensor],
        position_embeddings: tuple[Tensor, Tensor],
        attention_mask: Tensor | None = None,
        cache: Any = None,
        **_: Any,
    ) -> tuple[Tensor, Tensor]:
        residual, update = hidden if isinstance(hidden, tuple) else (hidden, hidden * 0)
        batch, length, width = residual.shape

        residual, qkv = add_norm_project(residual, update, self.attention_norm, self.qkv)
        query, key, value = (
            part.view(batch, length, -1, self.head_dim).transpose(1, 2)
            for part in qkv.split(self.qkv.widths, -1)
        )
        query, key = apply_rotary_pos_emb(query, key, *position_embeddings)
        if cache is not None:
            key, value = cache.update(key, value, self.index)
        causal = attention_mask is None and length > 1
        attended = nn.functional.scaled_dot_product_attention(
            query, key, value, attention_mask, is_causal=causal, enable_gqa=True
        )
        update = self.out(attended.transpose(1, 2).reshape(-1, width)).view_as(residual)

        residual, gate_up = add_norm_project(residual, update, self.mlp_norm, self.gate_up)
        return residual, self.down(ascend_ops.npu_swiglu(gate_up)).view_as(residual)


def add_norm_project(
    residual: Tensor, update: Tensor, norm: Any, linear: QuantLinear
) -> tuple[Tensor, Tensor]:
    """The new residual, and its projection after the norm with one row per token."""
    x, _, residual, x_scale, _ = ascend_ops.npu_add_rms_norm_dynamic_quant(
        residual, update, norm.weight, smooth_scale1=linear.smooth, epsilon=norm.variance_epsilon
    )
    return residual, linear.multiply(x.flatten(0, 1), x_scale.flatten())


class FinalNorm(nn.Module):
    """The norm after the last layer, which does that layer's residual add."""

    def __init__(self, norm: Any) -> None:
        super().__init__()
        self.weight, self.epsilon = norm.weight, norm.variance_epsilon

    def forward(self, hidden: tuple[Tensor, Tensor]) -> Tensor:
        return ascend_ops.npu_add_rms_norm(*hidden, self.weight, self.epsilon)[0]


@torch.no_grad()
def to_w8a8(model: Any, calibration_tokens: Tensor) -> Any:
    """A copy of a bf16 Llama model whose decoder layers run in W8A8."""
    model = copy.deepcopy(model)
    peaks: dict[nn.Module, Tensor] = {}

    def record(module: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        peaks[module] = inputs[0].flatten(0, -2).abs().amax(0).float()

    for module in model.model.layers.modules():
        if isinstance(module, nn.Linear):
            module.register_forward_pre_hook(record)
    model.model(calibration_tokens)
    model.model.layers = nn.ModuleList(QuantLayer(layer, peaks) for layer in model.model.layers)
    model.model.norm = FinalNorm(model.model.norm)
    return model


def load(name: str = MODEL) -> tuple[Any, dict[str, Any]]:
    """The tokenizer, and the model in both precisions."""
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.bfloat16)
    calibration = tokenizer(CALIBRATION_TEXT, return_tensors="pt").input_ids
    return tokenizer, {"bf16": model, "W8A8": to_w8a8(model, calibration)}


@torch.inference_mode()
def perplexity(model: Any, tokenizer: Any) -> float:
    """The perplexity on the evaluation text."""
    tokens = tokenizer(EVALUATION_TEXT, return_tensors="pt").input_ids
    return float(model(tokens, labels=tokens).loss.exp())


@torch.inference_mode()
def reply(model: Any, tokenizer: Any, **options: int) -> str:
    """The greedy answer to the question."""
    prompt = tokenizer.apply_chat_template(
        [{"role": "user", "content": QUESTION}], add_generation_prompt=True, return_tensors="pt"
    )
    tokens = model.generate(**prompt, do_sample=False, **{"max_new_tokens": 32, **options})
    return str(tokenizer.decode(tokens[0, prompt.input_ids.shape[1] :], skip_special_tokens=True))


def seconds(action: Callable[..., object], *args: Any, **kwargs: Any) -> float:
    start = time.perf_counter()
    action(*args, **kwargs)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description="Runs a Llama model in bf16 and in W8A8.")
    parser.add_argument("model", nargs="?", default=MODEL, help="a name on the hub, or a folder")
    tokenizer, models = load(parser.parse_args().model)

    # The models take turns, so that a busy machine slows both alike. The prompt's time counts.
    count = 32
    times: dict[str, list[float]] = {name: [] for name in models}
    for _ in range(3):
        for name, model in models.items():
            times[name].append(
                seconds(reply, model, tokenizer, min_new_tokens=count, max_new_tokens=count)
            )
    for name, model in models.items():
        speed = count / statistics.median(times[name])
        print(f"{name}: perplexity {perplexity(model, tokenizer):.2f}, {speed:.1f} tokens/s")
        print(f"  {QUESTION} {reply(model, tokenizer)}")


if __name__ == "__main__":
    main()
