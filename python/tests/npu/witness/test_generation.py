"""Whole language models on the emulator."""

from emulated import record


def test_smollm2_generates_the_tokens_of_the_cpu(tmp_path):
    results = record("record_generation.py", tmp_path, [])
    assert results["npu"] == results["cpu"]
    assert "Paris" in results["text"]


def test_the_serving_example_gives_the_tokens_of_transformers_on_torch_npu(tmp_path):
    results = record("record_serving.py", tmp_path, [])
    assert list(results) == ["smollm2", "qwen3_moe", "deepseek_v3"]
    for name, (served, expected) in results.items():
        assert served == expected, name
