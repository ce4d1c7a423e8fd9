"""The example models."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from safetensors.torch import load_file

import ascend_ops

EXAMPLES = Path(__file__).parents[2] / "examples"


def example(name):
    return SimpleNamespace(**runpy.run_path(str(EXAMPLES / f"{name}.py")))


@pytest.fixture
def deepseek():
    deepseek = example("deepseek_v4_mhc")
    stock = deepseek.tiny_model()
    return deepseek, stock, deepseek.with_fused_mhc(stock), deepseek.random_tokens()


def logit_gap(stock, fused, tokens):
    with torch.no_grad():
        return (fused(tokens).logits - stock(tokens).logits).abs().max()


def test_deepseek_logits_match(deepseek):
    assert logit_gap(*deepseek[1:]) < 1e-5


def test_deepseek_catches_a_missed_transpose(deepseek, monkeypatch):
    post = ascend_ops.npu_mhc_post
    monkeypatch.setattr(ascend_ops, "npu_mhc_post", lambda x, mix, *rest: post(x, mix.mT, *rest))
    assert logit_gap(*deepseek[1:]) > 1e-3


def test_deepseek_gradients_match(deepseek):
    _, stock, fused, tokens = deepseek
    for model in (stock, fused):
        model(tokens, labels=tokens).loss.backward()
    assert fused.model.layers[1].attn_hc.base.grad[8:].abs().max() > 1e-6
    for (name, ours), theirs in zip(fused.named_parameters(), stock.parameters(), strict=True):
        assert (ours.grad is None) == (theirs.grad is None), name
        if theirs.grad is not None:
            gap = (ours.grad - theirs.grad).abs().max()
            assert gap <= 1e-4 * theirs.grad.abs().max() + 1e-9, name


def test_deepseek_trains_alike(deepseek):
    module, stock, fused, tokens = deepseek
    ours, theirs = module.train(fused, tokens), module.train(stock, tokens)
    assert ours[-1] < 0.95 * ours[0]
    assert ours == pytest.approx(theirs, rel=1e-4)


def test_smollm2_in_w8a8_keeps_its_perplexity_and_answers():
    smollm2 = example("smollm2_w8a8")
    tokenizer, models = smollm2.load()
    layers = models["W8A8"].model.layers
    assert not any(isinstance(module, torch.nn.Linear) for module in layers.modules())
    full, quantised = (smollm2.perplexity(model, tokenizer) for model in models.values())
    assert quantised == pytest.approx(full, rel=0.1)
    assert "Paris" in smollm2.reply(models["W8A8"], tokenizer)


def test_the_rust_llama_layer_is_compared_with_pytorch():
    export = example("llama_layer/export")
    stored = load_file(EXAMPLES / "llama_layer" / "tiny.safetensors")
    torch.testing.assert_close(
        stored, export.first_layer(export.tiny_model()), rtol=1e-5, atol=1e-4
    )
