"""Answers several prompts at once from a paged cache, with a Llama, Qwen3-MoE or DeepSeek-V3.

pip install torch transformers
python examples/serving/serve.py "Name a colour." "What is the capital of France?"
"""

import argparse
from typing import Any

import torch
from layers import Decoder, sample
from scheduler import Batch, Request, blocks_for, serve
from transformers import AutoModelForCausalLM, AutoTokenizer

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
ARCHITECTURES = ["llama", "qwen3", "qwen3_moe", "deepseek_v3"]


@torch.no_grad()
def generate(
    model: Any,
    prompts: list[list[int]],
    *,
    max_tokens: int,
    max_batch: int = 3,
    top_k: int = 1,
    top_p: float = 1.0,
) -> list[list[int]]:
    """The tokens that follow each prompt, on the device of a model from transformers."""
    if model.config.model_type not in ARCHITECTURES:
        raise ValueError(f"{model.config.model_type} is not one of {', '.join(ARCHITECTURES)}")
    if min(max_tokens, max_batch) < 1:
        raise ValueError("max_tokens and max_batch must be at least 1")
    context = max(map(len, prompts)) + max_tokens
    blocks = max_batch * blocks_for(context)
    decoder = Decoder(model, context, blocks)

    def step(requests: list[Request]) -> list[int]:
        return sample(decoder(Batch(requests, model.device)), top_k, top_p)

    stop = model.generation_config.eos_token_id
    return serve(
        step,
        prompts,
        blocks=blocks,
        max_batch=max_batch,
        max_tokens=max_tokens,
        stop_tokens=stop if isinstance(stop, list) else [stop],
    )


def chat_prompt(tokenizer: Any, question: str) -> list[int]:
    chat = [{"role": "user", "content": question}]
    return tokenizer.apply_chat_template(chat, add_generation_prompt=True).input_ids


def main() -> None:
    parser = argparse.ArgumentParser(description="Answers several prompts from a paged cache.")
    parser.add_argument("questions", nargs="+", metavar="PROMPT")
    parser.add_argument("--model", default=MODEL, help="a name on the hub, or a folder")
    parser.add_argument("--device", default="cpu", help="cpu or npu")
    parser.add_argument("--max-tokens", type=int, default=32)
    parser.add_argument("--top-k", type=int, default=1, help="1 is greedy, and 0 keeps all")
    parser.add_argument("--top-p", type=float, default=1.0)
    args = parser.parse_args()

    tokenizer = AutoTokenizer.from_pretrained(args.model)
    model = AutoModelForCausalLM.from_pretrained(args.model, dtype=torch.bfloat16).to(args.device)
    prompts = [chat_prompt(tokenizer, question) for question in args.questions]
    replies = generate(
        model, prompts, max_tokens=args.max_tokens, top_k=args.top_k, top_p=args.top_p
    )
    for question, reply in zip(args.questions, replies, strict=True):
        print(f"{question}\n  {tokenizer.decode(reply, skip_special_tokens=True)}")


if __name__ == "__main__":
    main()
