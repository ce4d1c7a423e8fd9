"""Generation with transformers under torch_npu on the emulator, against the same on the CPU.

    pip install . torch-npu transformers
    ascend-ops emulate -- python benches/stock_model.py

The two take turns in one process, and the ratio is the median over the turns.
"""

import copy
import statistics
from typing import Any

import torch
import torch_npu  # noqa: F401
from core_operators import TARGET, take_turns
from transformers import AutoModelForCausalLM, AutoTokenizer

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
NEW_TOKENS = 16
TURNS = 5


def generate(prompt: torch.Tensor, model: Any) -> Any:
    lengths = {"min_new_tokens": NEW_TOKENS, "max_new_tokens": NEW_TOKENS}
    mask = torch.ones_like(prompt)
    return model.generate(prompt, attention_mask=mask, do_sample=False, **lengths)


def main() -> None:
    chat = [{"role": "user", "content": "Count from one to twenty."}]
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    batch: Any = tokenizer.apply_chat_template(
        chat, add_generation_prompt=True, return_tensors="pt"
    )
    print("| Dtype | Emulator, ms a token | CPU, ms a token | Emulator / CPU |\n|---|--:|--:|--:|")
    for label, dtype in [("f32", torch.float32), ("bf16", torch.bfloat16)]:
        model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=dtype, attn_implementation="sdpa")
        on_cpu = [batch.input_ids, model]
        on_npu = [copy.deepcopy(part).to("npu") for part in on_cpu]
        if dtype == torch.float32:
            torch.testing.assert_close(generate(*on_npu).cpu(), generate(*on_cpu))
        times = take_turns(generate, [on_npu, on_cpu], TURNS)
        ratio = statistics.median(a / b for a, b in zip(*times, strict=True))
        medians = " | ".join(f"{statistics.median(own) / NEW_TOKENS * 1e3:.0f}" for own in times)
        print(f"| {label} | {medians} | {ratio:.2f}{' (missed)' * (ratio > TARGET)} |", flush=True)


if __name__ == "__main__":
    main()
