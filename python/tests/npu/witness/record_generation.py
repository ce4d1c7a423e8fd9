"""Generates with a stock model, on the CPU and under the unmodified torch_npu."""

import pickle
import sys
from pathlib import Path

import torch
import torch_npu  # noqa: F401
from transformers import AutoModelForCausalLM, AutoTokenizer

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

tokenizer = AutoTokenizer.from_pretrained(MODEL)
chat = [{"role": "user", "content": "What is the capital of France?"}]
prompt = tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_tensors="pt")
model = AutoModelForCausalLM.from_pretrained(
    MODEL, dtype=torch.float32, attn_implementation="eager"
)


def generated(device):
    tokens = model.to(device).generate(**prompt.to(device), max_new_tokens=16, do_sample=False)
    assert tokens.device.type == device
    return tokens[0].tolist()


results = {device: generated(device) for device in ("cpu", "npu")}
results["text"] = tokenizer.decode(results["npu"])
Path(sys.argv[1]).write_bytes(pickle.dumps(results))
