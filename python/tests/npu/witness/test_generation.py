"""A pretrained language model on the emulator."""

from emulated import record


def test_smollm2_generates_the_tokens_of_the_cpu(tmp_path):
    results = record("record_generation.py", tmp_path, [])
    assert results["npu"] == results["cpu"]
    assert "Paris" in results["text"]
