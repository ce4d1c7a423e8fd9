"""Runs stock models on the CPU and under the unmodified torch_npu."""

import copy
import pickle
import sys
from pathlib import Path

import torch
import torch_npu  # noqa: F401
import transformers
from tiny_models import TASK_OF, tiny_model
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer

SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"


def on_both(model, run):
    """What `run(model, device)` gives on the CPU and on the NPU."""
    return [run(copy.deepcopy(model).to(device), device) for device in ("cpu", "npu")]


def tiny(name):
    model, inputs = tiny_model(name)

    def run(model, device):
        given = {key: value.to(device) for key, value in inputs.items()}
        outputs = model(**given)
        outputs.loss.backward()
        gradients = [p.grad.flatten() for p in model.parameters() if p.grad is not None]
        results = {"logits": outputs.logits, "gradients": torch.cat(gradients)}
        if model.can_generate():
            prompts = given["input_ids"][:, :5]
            results["tokens"] = model.generate(prompts, max_new_tokens=5, do_sample=False)
        return results

    return on_both(model, run)


def smollm2(attention, **settings):
    tokenizer = AutoTokenizer.from_pretrained(SMOLLM2)
    chat = [{"role": "user", "content": "What is the capital of France?"}]
    prompt = tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_tensors="pt")
    model = AutoModelForCausalLM.from_pretrained(
        SMOLLM2, dtype=torch.float32, attn_implementation=attention
    )

    def run(model, device):
        tokens = model.generate(**prompt.to(device), max_new_tokens=12, **settings)
        assert "Paris" in tokenizer.decode(tokens[0])
        return {"tokens": tokens}

    return on_both(model, run)


def minilm():
    sentences = ["A short one.", "The second sentence is longer, so the first is padded."]
    batch = AutoTokenizer.from_pretrained(MINILM)(sentences, padding=True, return_tensors="pt")
    model = AutoModel.from_pretrained(MINILM)
    return on_both(model, lambda model, device: {"states": model(**batch.to(device))[0]})


def resnet50():
    model = transformers.ResNetForImageClassification.from_pretrained("microsoft/resnet-50")
    image = torch.randn(1, 3, 224, 224)
    return on_both(model, lambda model, device: {"logits": model(image.to(device)).logits})


def whisper():
    name = "openai/whisper-tiny"
    model = transformers.WhisperForConditionalGeneration.from_pretrained(name)
    tone = torch.sin(torch.arange(16000) * 0.2).numpy()
    extractor = transformers.WhisperFeatureExtractor.from_pretrained(name)
    features = extractor(tone, sampling_rate=16000, return_tensors="pt").input_features

    def run(model, device):
        outputs = model.generate(
            features.to(device),
            language="en",
            max_new_tokens=4,
            return_dict_in_generate=True,
            output_logits=True,
        )
        return {"tokens": outputs.sequences, "logits": torch.cat(outputs.logits)}

    return on_both(model, run)


PRETRAINED = {
    "smollm2-eager": lambda: smollm2("eager", do_sample=False),
    "smollm2-sdpa": lambda: smollm2("sdpa", do_sample=False),
    # So cold that both devices' generators draw the likeliest token.
    "smollm2-sampled": lambda: smollm2("sdpa", do_sample=True, temperature=1e-3, top_p=0.9),
    "minilm": minilm,
    "resnet-50": resnet50,
    "whisper-tiny": whisper,
}

# Otherwise torch_npu takes its legacy path for convolutions.
torch.npu.config.allow_internal_format = False
# Otherwise GELU is its tanh form, as on a chip, which moves some results by 1%.
torch.npu.use_compatible_impl(True)
results = {}
for name in sys.argv[3:]:
    torch.manual_seed(0)
    try:
        cpu, npu = tiny(name) if name in TASK_OF else PRETRAINED[name]()
        assert all(value.is_npu for value in npu.values())
        results[name] = [{k: v.detach().cpu() for k, v in side.items()} for side in (cpu, npu)]
    except RuntimeError as error:
        results[name] = str(error)
Path(sys.argv[1]).write_bytes(pickle.dumps(results))
