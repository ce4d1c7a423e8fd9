"""Stock architectures of transformers, as tiny random models with inputs that suit them."""

import runpy
from pathlib import Path

import torch
import transformers
from transformers import AutoConfig

EXAMPLES = Path(__file__).parents[4] / "examples"
VOCABULARY = 96
NO_SPECIAL_TOKENS = {"bos_token_id": None, "eos_token_id": None, "pad_token_id": 0}
ENCODER = {
    "hidden_size": 64,
    "intermediate_size": 96,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
}
# With the default range, attention is so flat that a wrong mask changes no token.
TEXT = ENCODER | NO_SPECIAL_TOKENS | {"vocab_size": VOCABULARY, "initializer_range": 0.1}
DECODER = TEXT | {"num_key_value_heads": 2, "head_dim": 16}
EXPERTS = DECODER | {"num_experts_per_tok": 2, "moe_intermediate_size": 32}
IMAGE = ENCODER | {"image_size": 32, "patch_size": 8}
STAGES = {"depths": [1, 1], "hidden_sizes": [16, 32]}
BART = {
    "vocab_size": VOCABULARY,
    "d_model": 32,
    **dict.fromkeys(["encoder_layers", "decoder_layers"], 1),
    **dict.fromkeys(["encoder_attention_heads", "decoder_attention_heads"], 2),
    **dict.fromkeys(["encoder_ffn_dim", "decoder_ffn_dim"], 48),
}
T5 = {"vocab_size": VOCABULARY, "d_model": 32, "d_kv": 16, "d_ff": 48, "num_layers": 1}


def text():
    mask = torch.ones(2, 11, dtype=torch.int64)
    mask[1, 8:] = 0
    tokens = torch.randint(3, VOCABULARY, mask.shape)
    return {"input_ids": tokens, "attention_mask": mask, "labels": tokens.where(mask == 1, -100)}


def images():
    return {"pixel_values": torch.randn(2, 3, 32, 32), "labels": torch.tensor([0, 1])}


def speech():
    return {"input_values": torch.randn(2, 400), "labels": torch.randint(1, VOCABULARY, (2, 5))}


# For each of transformers' automatic classes: its inputs, and the settings of some model types.
TASKS = {
    "CausalLM": (
        text,
        {
            "llama": DECODER,
            "qwen3_moe": EXPERTS | {"num_experts": 8},
            "deepseek_v4": None,
            "mixtral": EXPERTS | {"num_local_experts": 4},
            "gpt_oss": EXPERTS | {"num_local_experts": 4, "sliding_window": 4},
            "gemma3_text": DECODER | {"sliding_window": 4},
            "phi3": DECODER,
            "gpt2": TEXT,
            "gpt_neox": TEXT,
            "bloom": TEXT,
            "falcon": TEXT,
            "mamba": TEXT | {"state_size": 4},
        },
    ),
    "MaskedLM": (text, {"bert": TEXT, "deberta-v2": TEXT, "modernbert": TEXT}),
    "Seq2SeqLM": (text, {"t5": T5 | {"decoder_start_token_id": 0}, "bart": BART}),
    "ImageClassification": (
        images,
        {
            "vit": IMAGE,
            "swin": {"embed_dim": 16, "depths": [2, 1], "num_heads": [2, 2], "window_size": 4},
            "convnext": STAGES | {"num_stages": 2},
            "resnet": STAGES | {"embedding_size": 8},
            "mobilenet_v2": {"depth_multiplier": 0.25},
        },
    ),
    "CTC": (
        speech,
        {"wav2vec2": TEXT | {"conv_dim": [8, 8], "conv_stride": [4, 2], "conv_kernel": [8, 3]}},
    ),
}
TASK_OF = {name: task for task, (_, models) in TASKS.items() for name in models}


def tiny_model(name):
    """A model without dropout, and keywords for which it gives logits and a loss."""
    inputs, settings = TASKS[TASK_OF[name]]
    torch.manual_seed(0)
    if name == "deepseek_v4":
        model = runpy.run_path(str(EXAMPLES / "deepseek_v4_mhc.py"))["tiny_model"]()
    else:
        automatic = getattr(transformers, f"AutoModelFor{TASK_OF[name]}")
        model = automatic.from_config(AutoConfig.for_model(name, **settings[name]))
    return model.eval(), inputs()
