"""Files that a release writes, and the commands with which a later one must read them."""

import csv
import json
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import torch
from command_surface import COMMAND
from safetensors.torch import save_file

ROOT = Path(__file__).parents[2]
# It has every key of its format. The weight check's own tests hold it to its meaning.
CONVERSIONS = ROOT / "crates/weights/tests/weights/conversions-v1.yaml"
CONVERTED = "--conversions conversions.yaml"

FUSED = (
    "add_rms_norm_dynamic_quant --dim rows=2 --dim D=8 --dtype bf16 --give smooth_scale1 "
    "--set epsilon=0.5 --set output_mask=[true,false] --set y_dtype=f8e4m3 --seed 1"
)
# Each golden's call, and where its inputs go.
GOLDENS = {
    "fused.safetensors": (FUSED, "fused.inputs.safetensors"),
    "npy": (f"{FUSED} --format npy", "npy-inputs"),
    "bin": (f"{FUSED} --format bin", "bin-inputs"),
    "swiglu.npy": (
        "swiglu --dim before=[2] --dim W=8 --dim after=[] --dtype f16",
        "swiglu.inputs.safetensors",
    ),
}

# A command, the status that it ends with, and the reports that it writes.
Step = tuple[str, int, list[str]]
REPORTING: list[Step] = [
    (
        "run add_rms_norm_dynamic_quant -i fused.inputs.safetensors --set epsilon=9 "
        "-o now/wrong.safetensors",
        0,
        [],
    ),
    ("compare fused.safetensors now/wrong.safetensors --json now/wrong.json", 1, ["wrong.json"]),
    (
        "check swiglu --case 1 --device cpu --json now/check.json --junit now/check.xml",
        0,
        ["check.json", "check.xml"],
    ),
    (
        "emulate --trace now/trace.jsonl -- {command} run swiglu -i swiglu.inputs.safetensors "
        "--device npu:0 -o now/traced.npy",
        0,
        ["trace.jsonl"],
    ),
    (f"verify-weights reference.safetensors model.safetensors {CONVERTED}", 0, []),
    (
        f"verify-weights reference.safetensors faulty.safetensors {CONVERTED} --out now",
        1,
        ["report.json", "tensors.csv"],
    ),
]

# These fields keep their values too. The rest, such as messages and errors, keep their types.
KEEP_THEIR_VALUES = {
    "version",
    "passed",
    "operator",
    "call",
    "name",
    "kind",
    "result",
    "shape",
    "elements",
}


def run(folder: Path, command: str) -> subprocess.CompletedProcess[str]:
    words = shlex.split(command.format(command=shlex.join(COMMAND)))
    return subprocess.run([*COMMAND, *words], cwd=folder, capture_output=True, text=True)


def write(folder: Path) -> list[Step]:
    """Fills a new folder, and gives the steps that read it."""
    (folder / "now").mkdir(parents=True)
    write_weights(folder)
    shutil.copy(CONVERSIONS, folder / "conversions.yaml")
    steps: list[Step] = []
    for golden, (call, inputs) in GOLDENS.items():
        drawn = run(folder, f"run {call} -o {golden} --save-inputs {inputs}")
        if drawn.returncode:
            sys.exit(drawn.stderr)
        name, _, suffix = golden.partition(".")
        again = f"now/{name}.{suffix or 'safetensors'}"
        steps += [
            (f"run {call.split()[0]} -i {inputs} -o {again}", 0, []),
            (f"compare {golden} {again}", 0, []),
            # Here no new file can make up for a record that is not understood.
            (f"compare {golden} {golden} --json now/{name}.json", 0, [f"{name}.json"]),
        ]
    steps += REPORTING
    (folder / "reports").mkdir()
    for command, status, reports in steps:
        done = run(folder, command)
        if done.returncode != status:
            sys.exit(f"{command}: status {done.returncode}\n{done.stdout}{done.stderr}")
        for report in reports:
            shutil.move(folder / "now" / report, folder / "reports")
    shutil.rmtree(folder / "now")
    return steps


def write_weights(folder: Path) -> None:
    """A checkpoint, the model that the conversions make of it, and that model with two faults."""
    fused = torch.arange(1.0, 9.0).view(4, 2)
    reference = {
        "experts.0.w": [[0.0, 1.0]],
        "experts.1.w": [[2.0, 3.0]],
        "layers.7.q": [1.0, 2.0],
        "layers.7.k": [3.0],
        "layers.7.inv_freq": [0.5],
        "fused": fused.tolist(),
        "norm": [3, 4],
    }
    model = {
        "experts.w": [[[0.0], [1.0]], [[2.0], [3.0]]],
        "blocks.7.qk": [1.0, 2.0, 3.0, 0.0],
        "first_column": [0.0, *fused[:, 0].tolist(), 0.0],
        "half.0": [[1.0, 0.0]],
        "half.1": [[2.0, 0.0]],
        **{f"row.{index}": row for index, row in enumerate(fused[1:].tolist())},
        "norm": [2.5, 3.0],
    }
    faulty = model | {"norm": [2.5, 4.0]}
    del faulty["experts.w"]
    for name, values in {"reference": reference, "model": model, "faulty": faulty}.items():
        tensors = {key: torch.tensor(value) for key, value in values.items()}
        save_file(tensors, folder / f"{name}.safetensors")


def breaks(folder: Path, steps: list[Step]) -> Iterator[str]:
    """Takes the steps in a copy of a release's folder."""
    (folder / "now").mkdir()
    for command, status, reports in steps:
        done = run(folder, command)
        if done.returncode != status:
            yield f"`{command}` ends with {done.returncode}: {done.stdout}{done.stderr}"
            continue
        for report in reports:
            old, new = (fields(parsed(folder / side / report)) for side in ("reports", "now"))
            yield from (f"{report} has lost {field}" for field in sorted(old - new))


def parsed(report: Path) -> Any:
    if report.suffix == ".xml":
        nodes = ElementTree.parse(report).iter()
        return [{node.tag: dict.fromkeys(node.attrib)} for node in nodes]
    lines = report.read_text().splitlines()
    if report.suffix == ".csv":
        return list(csv.DictReader(lines))
    return list(map(json.loads, lines if report.suffix == ".jsonl" else ["".join(lines)]))


def fields(node: Any, path: str = "") -> set[str]:
    """The path of each field, alone and with its type, or its value if that must stay."""
    if isinstance(node, dict):
        found = {f"{path}.{key}" for key in node}
        for key, value in node.items():
            if key in KEEP_THEIR_VALUES and value is not None:
                found.add(f"{path}.{key} = {json.dumps(value)}")
            found |= fields(value, f"{path}.{key}")
        return found
    if isinstance(node, list):
        return set().union(*(fields(item, f"{path}[]") for item in node))
    if node is None:
        return set()
    kind = {bool: "a bool", str: "text"}.get(type(node), "a number")
    return {f"{path} as {kind}"}
