"""Imports op-plugin's YAML, compiles the wrappers, and checks what they infer.

    python ci/import_survey op_plugin_functions.yaml [MORE.yaml...] [--headers DIR]...

It needs torch, numpy, expecttest and PyYAML, and with --headers libclang. Its files go to
target/import-survey.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import aten_calls
import yaml
from departures import departure

ROOT = Path(__file__).resolve().parents[2]
SPECS = ROOT / "target/import-survey"
COMPILED = ["--package", "ascend-ops-import-tests"]
LEAST_SPECS, LEAST_CUSTOM = 150, 30
FIRST_PHASE = "GetWorkspaceSize"
MASKED = "npu_add_rms_norm_dynamic_quant"


def cargo(*args: str, stdin: str = "", **env: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        ["cargo", *args],
        cwd=ROOT,
        env={**os.environ, "IMPORTED_SPECS": str(SPECS), **env},
        input=stdin,
        capture_output=True,
        text=True,
    )


def output(finished: subprocess.CompletedProcess[str]) -> str:
    if finished.returncode:
        sys.exit(finished.stdout + finished.stderr)
    return finished.stdout


def run_import(file: Path) -> dict[str, int]:
    """The lines of the summary, with their counts."""
    report = output(cargo("run", "--", "import", str(file.resolve()), "--out", str(SPECS)))
    print(report)
    lines = (line.strip().partition(" ") for line in report.splitlines())
    return {what: int(count) for count, _, what in lines if count.isdigit()}


def infer(calls: list[dict[str, Any]]) -> list[Any]:
    """Each call's outputs or error message, from the compiled wrappers."""
    lines = "".join(json.dumps(call) + "\n" for call in calls)
    answers = output(cargo("run", *COMPILED, "--example", "infer", stdin=lines))
    return [json.loads(line) for line in answers.splitlines()]


def agrees_with_pytorch() -> bool:
    specs = (yaml.safe_load(file.read_text()) for file in sorted(SPECS.iterdir()))
    names = (".".join(filter(None, [spec["name"], spec.get("overload")])) for spec in specs)
    recorded = aten_calls.record({name: op for name in names if (op := aten_calls.overload(name))})
    calls = [(name, *call) for name, calls in recorded.items() for call in calls]
    answers = infer([{"op": name, "args": args} for name, args, _ in calls])
    departures, unexplained = defaultdict(list), 0
    for (name, args, expected), actual in zip(calls, answers, strict=True):
        if actual == expected:
            continue
        if cause := departure(name, args, expected, actual):
            departures[cause].append(name)
        else:
            unexplained += 1
            print(f"{name}{args}\n  PyTorch: {expected}\n  ours:    {actual}")
    unsampled = [name for name, calls in recorded.items() if not calls]
    agreeing = len(calls) - unexplained - sum(map(len, departures.values()))
    print(f"{len(calls)} calls of {len(recorded) - len(unsampled)} ATen operators:")
    print(f"{agreeing:5} give PyTorch's shapes and dtypes")
    for cause, ops in departures.items():
        print(f"{len(ops):5} follow op-plugin, {cause}: {', '.join(sorted(set(ops)))}")
    print(f"{unexplained:5} differ with no known cause")
    print(f"No sample on the CPU: {', '.join(unsampled)}\n")
    return agreeing > 0 and not unexplained


def agrees_with_our_specs() -> bool:
    has_masked = (SPECS / "add_rms_norm_dynamic_quant.yaml").exists()
    calls: list[tuple[str, list[Any]]] = []
    for dtype in ("f16", "bf16", "f32"):
        for shape in ([8], [6, 4096], [0, 16], [2, 6, 4], [2, 4, 6, 8]):
            x = {"dtype": dtype, "shape": shape}
            gammas = [{**x, "shape": shape[at:]} for at in range(len(shape)) if 0 not in shape[at:]]
            calls += [("npu_swiglu", [x, at]) for at in range(-len(shape), len(shape))]
            calls += [("npu_add_rms_norm", [x, x, gamma]) for gamma in gammas]
            if has_masked and len(shape) > 1:
                args = [x, x, gammas[-1], None, None, None, 1e-6]
                calls += [(MASKED, [*args, [True, second]]) for second in (True, False)]
    ours = infer([{"op": op, "args": args, "builtin": True} for op, args in calls])
    imported = infer([{"op": op, "args": args} for op, args in calls])
    for call, expected, actual in zip(calls, ours, imported, strict=True):
        if not isinstance(expected, list) or expected != actual:
            print(f"{call}\n  our spec: {expected}\n  imported: {actual}")
            return False
    print(f"{len(calls)} calls agree with our own specs: {', '.join(dict(calls))}")
    if not has_masked:
        return True
    [unmasked] = infer([{"op": MASKED, "args": dict(calls)[MASKED][:3]}])
    print(f"With the default mask: {unmasked}\n")
    return "`output_mask` has no entry" in unmasked


def confirms_signatures(folders: list[Path]) -> bool:
    """A difference lies between op-plugin and a header, so it is listed and is no failure."""
    headers = os.pathsep.join(str(folder.resolve()) for folder in folders)
    log = cargo("check", *COMPILED, "--features", "bindgen", ASCEND_OPS_HEADERS=headers).stderr
    lines = [line.split(": ", 2)[2] for line in log.splitlines() if "-import-tests@" in line]
    verdicts = defaultdict(list)
    for verdict, name, *detail in (line.split(maxsplit=2) for line in lines):
        # Every second phase has the same signature.
        if name.endswith(FIRST_PHASE):
            verdicts[verdict].append(name.removesuffix(FIRST_PHASE))
            if verdict == "different":
                print(name, *detail)
    for verdict, names in sorted(verdicts.items()):
        print(f"{len(names):5} {verdict}", *([] if verdict == "confirmed" else names))
    if not verdicts:
        print(log)
    return "confirmed" in verdicts


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--headers", type=Path, action="append", help="a folder of CANN's headers")
    args = parser.parse_args()
    shutil.rmtree(SPECS, ignore_errors=True)
    counts, *_ = [run_import(file) for file in args.files]
    passed = [
        counts[f"specs in {SPECS}"] >= LEAST_SPECS,
        counts.get("of them from `custom`", 0) >= LEAST_CUSTOM,
        agrees_with_pytorch(),
        agrees_with_our_specs(),
        not args.headers or confirms_signatures(args.headers),
    ]
    print("Passed." if all(passed) else "FAILED.")
    return 0 if all(passed) else 1


sys.exit(main())
