"""The host's time for one decode step of SmolLM2: our decoder beside transformers on torch_npu.

    pip install . torch-npu transformers==5.27.1
    cargo build --release -p ascend-ops-generate --example host_time
    ascend-ops emulate --no-compute -- python benches/decode_step.py MODEL_FOLDER

A step ends when its token is read. The contenders take turns, and ratios are the median over them.
"""

import argparse
import json
import subprocess
import time
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import Any

import torch
import torch_npu  # noqa: F401
from transformers import AutoModelForCausalLM

OURS = Path(__file__).parents[1] / "target/release/examples/host_time"
PROMPT_TOKENS, STEPS = 64, 40
# As in host_time.rs.
TOKEN, WARM_UP = 100, 4


@torch.inference_mode()
def step_times(model: Any) -> list[float]:
    """The bare loop, without the rest of what `generate` does in each step."""
    tokens, cache, seconds = [TOKEN] * PROMPT_TOKENS, None, []
    for _ in range(WARM_UP + STEPS):
        started = time.perf_counter()
        out = model(torch.tensor([tokens]).npu(), cache=cache, logits_to_keep=1)
        out.logits.argmax(-1).item()
        seconds.append(time.perf_counter() - started)
        tokens, cache = [TOKEN], out.cache
    return seconds[WARM_UP:]


def main() -> None:
    parser = argparse.ArgumentParser(description="Times a decode step on the emulator.")
    parser.add_argument("folder")
    parser.add_argument("--turns", type=int, default=7, help=f"of {STEPS} steps each")
    parser.add_argument("--calls", action="store_true", help="also list our C calls")
    options = parser.parse_args()
    model = AutoModelForCausalLM.from_pretrained(options.folder, dtype=torch.bfloat16).npu()

    times, calls, peers = defaultdict(list), {}, []
    for _ in range(options.turns):
        for attention in ["sdpa", "eager"]:
            model.set_attn_implementation(attention)
            times[f"transformers, `{attention}` attention"].append(median(step_times(model)))
        peers.append(min(own[-1] for name, own in times.items() if name not in calls))
        command = [str(part) for part in (OURS, options.folder, PROMPT_TOKENS, STEPS)]
        for ours in map(json.loads, subprocess.check_output(command).splitlines()):
            name = f"Ours, {ours['name']}"
            times[name].append(median(ours["seconds"]))
            calls[name] = ours["calls"]

    print("| Decode step | ms | Share of transformers' time | C calls |\n|---|--:|--:|--:|")
    for name, own in times.items():
        share = median(ours / peer for ours, peer in zip(own, peers, strict=True))
        count = sum(calls[name].values()) if name in calls else ""
        print(f"| {name} | {median(own) * 1e3:.2f} | {share:.3f} | {count} |")
    if options.calls:
        print(json.dumps(calls, indent=1))


if __name__ == "__main__":
    main()
