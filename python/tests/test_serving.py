"""The serving example, on CPU tensors."""

import importlib

import pytest
import torch
from serving_cases import EXAMPLE, MODELS, replies

import ascend_ops


@pytest.fixture(autouse=True)
def example_on_path(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)


@pytest.mark.parametrize("name", MODELS)
def test_it_gives_the_tokens_of_transformers(name):
    served, expected = replies(name, "cpu")
    assert served == expected


@pytest.mark.parametrize("name", ["qwen3_moe", "deepseek_v3"])
def test_blocks_in_the_wrong_order_would_show(name, monkeypatch):
    attend = ascend_ops.npu_fused_infer_attention_score

    def reversed_table(*args, block_table=None, **keywords):
        table = None if block_table is None else block_table.flip(1)
        return attend(*args, block_table=table, **keywords)

    monkeypatch.setattr(ascend_ops, "npu_fused_infer_attention_score", reversed_table)
    served, expected = replies(name, "cpu")
    assert served != expected


def test_it_samples_only_what_top_k_and_top_p_keep():
    sample = importlib.import_module("layers").sample
    logits = torch.tensor([0.1, 0.4, 0.2, 0.3]).log().repeat(200, 1)
    torch.manual_seed(0)
    assert set(sample(logits, top_k=3, top_p=1.0)) == {1, 2, 3}
    assert set(sample(logits, top_k=0, top_p=0.6)) == {1, 3}
