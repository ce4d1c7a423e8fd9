"""DeepSeek-V4 from transformers, with its hyper-connections running on the fused mHC operators.

Builds a tiny random model, swaps the operators into a copy, and trains both side by side.

    pip install torch transformers
    python examples/deepseek_v4_mhc.py
"""

import copy
import types
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from transformers import DeepseekV4Config, DeepseekV4ForCausalLM

import ascend_ops

VOCABULARY = 128


def tiny_model() -> DeepseekV4ForCausalLM:
    """A two-layer model with random weights."""
    torch.manual_seed(0)
    config = DeepseekV4Config(
        vocab_size=VOCABULARY,
        hidden_size=128,
        moe_intermediate_size=32,
        num_hidden_layers=2,
        num_attention_heads=4,
        head_dim=32,
        q_lora_rank=32,
        n_routed_experts=4,
        num_experts_per_tok=2,
        o_groups=2,
        o_lora_rank=16,
        index_n_heads=2,
        index_head_dim=16,
        index_topk=4,
        sliding_window=8,
        max_position_embeddings=256,
        mlp_layer_types=["moe", "moe"],
    )
    model = DeepseekV4ForCausalLM(config)
    # With the default of zero the mixing matrices are nearly symmetric, which hides mistakes.
    for layer in model.model.layers:
        nn.init.normal_(layer.attn_hc.base)
        nn.init.normal_(layer.ffn_hc.base)
    return model


def hyper_connect(connection: Any, streams: Tensor, block: Callable[[Tensor], Tensor]) -> Tensor:
    """Collapses the streams, runs `block` on them, and mixes its result back in."""
    count = connection.hc_mult
    h_in, h_post, h_res, *_ = ascend_ops.npu_mhc_pre_sinkhorn(
        streams,
        connection.fn,
        connection.scale,
        connection.base,
        hc_mult=count,
        num_iters=connection.hc_sinkhorn_iters,
        hc_eps=connection.hc_eps,
        norm_eps=connection.input_norm.variance_epsilon,
        out_flag=False,
    )
    h_res = h_res.unflatten(-1, (count, count))
    return ascend_ops.npu_mhc_post(streams, h_res, block(h_in), h_post)


def fused_forward(
    layer: Any, hidden_states: Tensor, input_ids: Tensor | None = None, **attention_args: Any
) -> Tensor:
    """Takes the place of a decoder layer's `forward`."""

    def attention(x: Tensor) -> Tensor:
        return layer.self_attn(hidden_states=layer.input_layernorm(x), **attention_args)[0]

    def experts(x: Tensor) -> Tensor:
        return layer.mlp(layer.post_attention_layernorm(x), input_ids=input_ids)

    hidden_states = hyper_connect(layer.attn_hc, hidden_states, attention)
    return hyper_connect(layer.ffn_hc, hidden_states, experts)


def with_fused_mhc(model: DeepseekV4ForCausalLM) -> DeepseekV4ForCausalLM:
    """A copy of `model`, with the same parameters, that uses the fused operators."""
    fused = copy.deepcopy(model)
    for layer in fused.model.layers:
        layer.forward = types.MethodType(fused_forward, layer)
    return fused


def random_tokens() -> Tensor:
    """Two sequences of 24 tokens."""
    return torch.randint(VOCABULARY, (2, 24), generator=torch.Generator().manual_seed(1))


def train(model: DeepseekV4ForCausalLM, tokens: Tensor, steps: int = 5) -> list[float]:
    """The loss before each of a few steps of gradient descent."""
    optimiser = torch.optim.SGD(model.parameters(), lr=0.1)
    losses = []
    for _ in range(steps):
        optimiser.zero_grad()
        loss = model(tokens, labels=tokens).loss
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    return losses


def main() -> None:
    stock, tokens = tiny_model(), random_tokens()
    fused = with_fused_mhc(stock)
    with torch.no_grad():
        gap = (fused(tokens).logits - stock(tokens).logits).abs().max()
    print(f"largest difference in the logits: {gap:.1e}")
    for name, model in [("stock", stock), ("fused", fused)]:
        print(f"{name} loss:", *(f"{loss:.5f}" for loss in train(model, tokens)))


if __name__ == "__main__":
    main()
