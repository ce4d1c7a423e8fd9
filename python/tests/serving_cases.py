"""Models and prompts for the serving example, with the replies that transformers gives."""

import copy
import importlib
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, DeepseekV3Config, Qwen3MoeConfig

EXAMPLE = Path(__file__).parents[2] / "examples" / "serving"
MAX_TOKENS = 10
# Each token of their replies leads the next best by more than bf16 can blur.
QUESTIONS = [
    "What is the capital of France?",
    "Count from one to five.",
    "I have three apples and I buy two more. How many apples do I have now?",
    "What is 2 + 2?",
]
TINY = {
    "vocab_size": 96,
    "hidden_size": 64,
    "intermediate_size": 96,
    "moe_intermediate_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_experts_per_tok": 2,
    # With the default, attention is so flat that a wrong position changes no token.
    "initializer_range": 0.15,
    "bos_token_id": None,
    "eos_token_id": None,
}
CONFIGS = {
    "qwen3_moe": Qwen3MoeConfig(
        **TINY, num_key_value_heads=2, head_dim=64, num_experts=8, norm_topk_prob=True
    ),
    # Its heads keep their real sizes, since a chip takes no others.
    "deepseek_v3": DeepseekV3Config(
        **TINY,
        num_key_value_heads=4,
        q_lora_rank=32,
        n_routed_experts=16,
        n_group=4,
        topk_group=2,
        first_k_dense_replace=1,
    ),
}
MODELS = ["smollm2", *CONFIGS]


def model_and_prompts(name):
    if name == "smollm2":
        serve = importlib.import_module("serve")
        tokenizer = AutoTokenizer.from_pretrained(serve.MODEL)
        model = AutoModelForCausalLM.from_pretrained(serve.MODEL, dtype=torch.bfloat16)
        return model, [serve.chat_prompt(tokenizer, question) for question in QUESTIONS]
    torch.manual_seed(0)
    model = AutoModelForCausalLM.from_config(CONFIGS[name], dtype=torch.float16).eval()
    for key, values in model.state_dict().items():
        if "norm" in key or "correction_bias" in key:
            values += 0.2 * torch.randn_like(values)
    return model, [torch.randint(96, (length,)).tolist() for length in (1, 37, 16, 9, 23)]


def replies(name, device):
    """The example's replies on `device`, and those of transformers in f32, one prompt at a time."""
    model, prompts = model_and_prompts(name)
    exact = copy.deepcopy(model).float()
    expected = []
    for prompt in prompts:
        tokens = exact.generate(torch.tensor([prompt]), max_new_tokens=MAX_TOKENS, do_sample=False)
        expected.append(tokens[0, len(prompt) :].tolist())
    serve = importlib.import_module("serve")
    return serve.generate(model.to(device), prompts, max_tokens=MAX_TOKENS), expected
