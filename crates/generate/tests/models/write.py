"""Writes tiny random models beside this file, and what transformers makes of them and SmolLM2.

pip install torch transformers
python crates/generate/tests/models/write.py
"""

import json
from contextlib import nullcontext
from pathlib import Path

import torch
from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers
from transformers import (
    AutoModelForCausalLM,
    AutoTokenizer,
    LlamaConfig,
    Qwen3Config,
    Qwen3MoeConfig,
)
from transformers.models.qwen2.tokenization_qwen2 import PRETOKENIZE_REGEX

HERE = Path(__file__).parent
MAX_TOKENS = 10
# Around the ends of blocks of 16.
LENGTHS = [1, 37, 16, 9, 23]
# By how much each token must win, so that no rounding to f16 decides.
MARGIN = 0.08
TINY = {
    "vocab_size": 96,
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "head_dim": 64,
    "max_position_embeddings": 160,
    # With the default, attention is so flat that a wrong position changes no token.
    "initializer_range": 0.2,
    "bos_token_id": None,
    "eos_token_id": None,
}
STRETCHED = {
    "rope_type": "llama3",
    "rope_theta": 500.0,
    "factor": 4.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 40,
}
CONFIGS = {
    "llama": LlamaConfig(
        **TINY | {"num_attention_heads": 4, "num_key_value_heads": 2},
        attention_bias=True,
        mlp_bias=True,
        tie_word_embeddings=True,
        rope_parameters=STRETCHED,
    ),
    "qwen3": Qwen3Config(**TINY | {"vocab_size": 256}),
    "qwen3_moe": Qwen3MoeConfig(
        **TINY,
        moe_intermediate_size=64,
        num_experts=5,
        num_experts_per_tok=2,
        norm_topk_prob=True,
        mlp_only_layers=[0],
    ),
}
QUESTIONS = [
    "What is the capital of France?",
    "Count from one to five.",
    "Paris is in France, and Rome is in Italy. In which country is Berlin?",
]


def greedy(model, prompt, max_tokens=MAX_TOKENS):
    """The reply, and the least margin by which one of its tokens won."""
    out = model.generate(
        torch.tensor([prompt]),
        attention_mask=torch.ones(1, len(prompt)),
        max_new_tokens=max_tokens,
        do_sample=False,
        output_logits=True,
        return_dict_in_generate=True,
    )
    best = torch.cat(out.logits).topk(2).values
    return out.sequences[0, len(prompt) :].tolist(), (best[:, 0] - best[:, 1]).min()


def clear_case(model, length):
    while True:
        prompt = torch.randint(model.config.vocab_size, (length,)).tolist()
        reply, margin = greedy(model, prompt)
        if margin > MARGIN and len(set(reply)) > 3:
            return {"prompt": prompt, "reply": reply}


def log_probabilities(model, tokens):
    ids = torch.tensor(tokens)
    scores = model(ids[None]).logits[0, :-1].log_softmax(-1).gather(1, ids[1:, None])
    return [round(score, 5) for score in scores.flatten().tolist()]


def near_ties(rows):
    """The values that could round to either neighbour in int8, by the last bits of f32."""
    steps = rows.double() / rows.abs().amax(-1, keepdim=True) * 127
    return (steps.frac().abs() - 0.5).abs() < 3e-4


def as_int8(rows):
    scale = rows.abs().amax(-1, keepdim=True) / 127
    return (rows / scale).round() * scale


def as_int4(rows):
    groups = rows.unflatten(-1, (-1, 32))
    scale = groups.gather(-1, groups.abs().argmax(-1, keepdim=True)) / -8
    return ((groups / scale).round().clamp(-8, 7) * scale).flatten(-2)


class Rounded(torch.overrides.TorchFunctionMode):
    """Rounds the factors of each product but a router's, as the decoder's manual says."""

    def __init__(self, model, quantization):
        super().__init__()
        self.head, self.quantization = model.lm_head.weight, quantization
        self.met_tie = False
        self.routers = [w for name, w in model.named_parameters() if name.endswith("gate.weight")]

    def __torch_function__(self, function, types, args=(), keywords=None):
        if function is torch.nn.functional.linear and all(args[1] is not w for w in self.routers):
            x, weight, *bias = args
            if self.quantization == "w8a8" or weight is self.head:
                self.met_tie |= bool(near_ties(x).any() or near_ties(weight).any())
                args = as_int8(x), as_int8(weight), *bias
            else:
                args = x, as_int4(weight), *bias
        return function(*args, **keywords or {})


def scored(model, length, quantization=None):
    """A text and its scores. One value that rounds the other way would change all after it."""
    while True:
        text = torch.randint(model.config.vocab_size, (length,)).tolist()
        rounded = Rounded(model, quantization)
        with rounded if quantization else nullcontext():
            scores = log_probabilities(model, text)
        if not rounded.met_tie:
            return {"text": text, "scores": scores}


def tiny(name, config):
    torch.manual_seed(0)
    model = AutoModelForCausalLM.from_config(
        config, dtype=torch.float16, experts_implementation="eager"
    ).eval()
    for key, values in model.state_dict().items():
        if "norm" in key or "bias" in key:
            values += 0.2 * torch.randn_like(values)
        else:
            while (ties := near_ties(values)).any():
                values[ties] *= 0.997
    model.save_pretrained(HERE / name)
    model = model.float()
    return {
        "cases": [clear_case(model, length) for length in LENGTHS],
        "float": scored(model, 37),
        "w8a8": scored(model, 8, "w8a8"),
        "w4a16": scored(model, 37, "w4a16"),
    }, model


def byte_tokenizer():
    """A token for each byte, behind the kinds of steps that Qwen3's tokenizer has."""
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({byte: index for index, byte in enumerate(alphabet)}, []))
    tokenizer.normalizer = normalizers.NFC()
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex(PRETOKENIZE_REGEX), "isolated"),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    tokenizer.decoder = decoders.ByteLevel()
    return tokenizer


def text_case(model, tokenizer, text, max_tokens):
    reply, _ = greedy(model, tokenizer.encode(text).ids, max_tokens)
    return {"prompt": text, "reply": reply, "text": tokenizer.decode(reply)}


def smollm2():
    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    tokenizer = AutoTokenizer.from_pretrained(name)
    chats = [[{"role": "user", "content": question}] for question in QUESTIONS]
    prompts = tokenizer.apply_chat_template(chats, tokenize=False, add_generation_prompt=True)
    return [text_case(model, tokenizer.backend_tokenizer, text, MAX_TOKENS) for text in prompts]


@torch.no_grad()
def main():
    expected = {"smollm2": smollm2()}
    for name, config in CONFIGS.items():
        expected[name], model = tiny(name, config)
        if name == "qwen3":
            tokenizer = byte_tokenizer()
            tokenizer.save(str(HERE / name / "tokenizer.json"), pretty=False)
            prompts = ["It's 12 o'clock.", "-cafe\u0301 \u4f60\u597d"]
            expected["bytes"] = [text_case(model, tokenizer, text, MAX_TOKENS) for text in prompts]
    lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in expected.items()]
    (HERE / "expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
