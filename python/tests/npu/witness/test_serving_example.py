"""The serving example on the emulator."""

from emulated import record


def test_gives_the_tokens_of_transformers_on_torch_npu(tmp_path):
    results = record("record_serving.py", tmp_path, [])
    assert list(results) == ["smollm2", "qwen3_moe", "deepseek_v3"]
    for name, (served, expected) in results.items():
        assert served == expected, name
