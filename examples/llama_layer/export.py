"""Saves a Llama's first layer for the Rust example beside this file, with PyTorch's result.

    pip install torch transformers
    python examples/llama_layer/export.py OUTPUT.safetensors [MODEL_NAME_OR_FOLDER]

Without a model it makes a tiny random one, as for `tiny.safetensors`.
"""

import argparse
from typing import Any

import torch
from safetensors.torch import save_file
from torch import Tensor
from transformers import LlamaConfig, LlamaModel

TOKENS = 7


def tiny_model() -> Any:
    torch.manual_seed(0)
    config = LlamaConfig.from_dict(
        {
            "vocab_size": 20,
            "hidden_size": 32,
            "intermediate_size": 48,
            "num_hidden_layers": 1,
            "num_attention_heads": 4,
            "num_key_value_heads": 2,
        }
    )
    model = LlamaModel(config)
    # Large enough for attention to be far from uniform, and for the norms' weights to matter.
    for weight in model.parameters():
        torch.nn.init.normal_(weight, 1 if weight.ndim == 1 else 0, 0.3)
    return model


@torch.no_grad()
def first_layer(model: Any) -> dict[str, Tensor]:
    """Its weights, some tokens, and the hidden states that it makes of them."""
    ids = torch.arange(1, TOKENS + 1) * 7 % model.config.vocab_size
    seen = []
    model.layers[0].register_forward_hook(lambda _layer, _inputs, output: seen.append(output))
    model(ids[None])
    return {
        **model.layers[0].state_dict(),
        "embed_tokens.weight": model.embed_tokens.weight,
        "inv_freq": model.rotary_emb.inv_freq,
        "rms_norm_eps": torch.tensor(model.config.rms_norm_eps, dtype=torch.float64),
        "input_ids": ids,
        "expected": seen[0][0],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output")
    parser.add_argument("model", nargs="?")
    args = parser.parse_args()
    name = args.model
    model = LlamaModel.from_pretrained(name, dtype=torch.float32) if name else tiny_model()
    save_file(first_layer(model), args.output)


if __name__ == "__main__":
    main()
