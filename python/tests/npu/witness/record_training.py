"""Fine-tunes a tiny Llama in the usual ways, on the CPU and under the unmodified torch_npu."""

import pickle
import sys
import tempfile
from functools import partial
from pathlib import Path

import torch
import torch.nn.functional as F
import torch_npu  # noqa: F401
from tiny_models import tiny_model
from transformers import Trainer, TrainingArguments

STEPS = 4


def weights(model):
    return torch.cat([parameter.detach().cpu().flatten() for parameter in model.parameters()])


def by_hand(device, autocast=None, **form):
    model, inputs = tiny_model("llama")
    model.to(device).train()
    start = weights(model)
    inputs = {key: value.to(device) for key, value in inputs.items()}
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-3, **form)
    # A first scale that overflows f16, so that a step is skipped and the scale falls.
    scaler = torch.amp.GradScaler(device, 2.0**40, 2.0, 2.0**-30, enabled=autocast is torch.float16)
    losses, norms = [], []
    for _ in range(STEPS):
        optimizer.zero_grad()
        with torch.autocast(device, autocast, enabled=autocast is not None):
            loss = model(**inputs).loss
        scaler.scale(loss).backward()
        scaler.unscale_(optimizer)
        norms.append(torch.nn.utils.clip_grad_norm_(model.parameters(), 0.5).item())
        scaler.step(optimizer)
        scaler.update()
        losses.append(loss.item())
    change = weights(model) - start
    return {"losses": losses, "norms": norms, "change": change, "scale": scaler.get_scale()}


def with_trainer(device):
    model, inputs = tiny_model("llama")
    start = weights(model)
    rows = [dict(zip(inputs, row, strict=True)) for row in zip(*inputs.values(), strict=True)]
    with tempfile.TemporaryDirectory() as folder:
        arguments = TrainingArguments(
            folder, max_steps=STEPS, learning_rate=1e-3, logging_steps=1, use_cpu=device == "cpu"
        )
        trainer = Trainer(model, arguments, train_dataset=rows)
        trainer.train()
    assert model.device.type == device
    steps = trainer.state.log_history[:STEPS]
    losses, norms = ([step[key] for step in steps] for key in ("loss", "grad_norm"))
    # Accelerate keeps its device for the whole process.
    trainer.accelerator.state._reset_state(reset_partial_state=True)
    return {"losses": losses, "norms": norms, "change": weights(model) - start, "scale": 1.0}


def dropout_in_attention():
    """Values that are an identity matrix make the output the weights that dropout kept."""
    query, key, gradient = torch.randn(3, 2, 2, 16, 16)
    given = [query, key, torch.eye(16).expand(2, 2, 16, 16).contiguous()]
    on_npu = [tensor.npu().requires_grad_() for tensor in given]
    output = F.scaled_dot_product_attention(*on_npu, dropout_p=0.25)
    ours = torch.autograd.grad(output, on_npu, gradient.npu())
    kept = output.cpu() != 0
    query, key, value = (tensor.clone().requires_grad_() for tensor in given)
    formula = ((query @ key.mT / 4).softmax(-1) * kept / 0.75) @ value
    theirs = torch.autograd.grad(formula, (query, key, value), gradient)
    sides = [[t.detach().cpu() for t in side] for side in [(output, *ours), (formula, *theirs)]]
    return kept.float().mean().item(), *sides


WAYS = {
    "loop": partial(by_hand, foreach=False),
    "foreach": partial(by_hand, foreach=True),
    "fused": partial(by_hand, fused=True),
    "bf16": partial(by_hand, autocast=torch.bfloat16),
    "f16": partial(by_hand, autocast=torch.float16),
    # Not in f16: torch_npu's fused AdamW ignores what the scaler tells it.
    "bf16-fused": partial(by_hand, autocast=torch.bfloat16, fused=True),
    "trainer": with_trainer,
}
torch.manual_seed(0)
results = {"dropout": dropout_in_attention()}
results |= {name: (train("cpu"), train("npu")) for name, train in WAYS.items()}
Path(sys.argv[1]).write_bytes(pickle.dumps(results))
