"""Our operators against the fastest way that we know to do the same in PyTorch, on the CPU.

Exit status: 0 if the results agree, whatever the speed.
"""

import argparse
import multiprocessing
import os
import platform
import re
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import torch
from allocator import NO_FRESH_PAGES
from measure import Measurement, measure_all

LEVELS = {"AVX512": ["avx512", "avx2"], "AVX2": ["avx2"]}
"""Ours to measure, by torch's name for the processor. Elsewhere it is the fastest."""

PEERS_AT_AVX2 = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    # Inductor follows ATen for its own vectors, but lets the compiler use all that is there.
    "TORCHINDUCTOR_CPP_MARCH": "x86-64-v3",
}


def measure_level(level: str, words: list[str], seconds: float) -> list[Measurement]:
    """In a new process, since each library reads its settings once."""
    before = dict(os.environ)
    os.environ.update(NO_FRESH_PAGES, ASCEND_OPS_SIMD=level)
    if level == "avx2":
        os.environ.update(PEERS_AT_AVX2)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        measured = process.submit(measure_all, words, seconds).result()
    os.environ.clear()
    os.environ.update(before)
    return measured


def machine() -> str:
    facts = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    processor = facts.get("model name", platform.machine())
    if "cpu family" in facts:
        processor += f" (family {facts['cpu family']}, model {facts['model']})"
    return f"{processor}, {torch.get_num_threads()} threads, torch {torch.__version__}"


def duration(seconds: float) -> str:
    if seconds < 0.9995e-3:
        return f"{seconds * 1e6:.3g} µs"
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def print_tables(level: str, measured: list[Measurement]) -> None:
    print(f"| Level | Machine |\n|---|---|\n| `{level}` | {machine()} |\n")
    print(f"| Operator | Shape | Target | Ours, {level} | Peer, {level} | Speed-up, {level} |")
    print("|---|---|--:|--:|--:|--:|")
    for it in measured:
        operator = it.operator if " " in it.operator else f"`{it.operator}`"
        speedup = f"**{it.speedup:.2f}x**" + " (missed)" * (round(it.speedup, 2) < it.target)
        cells = [operator, it.shape, f"{it.target:g}x", duration(it.seconds), it.peer, speedup]
        print(f"| {' | '.join(cells)} |")
    print(flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="benches/speed/run", description=__doc__)
    parser.add_argument("words", nargs="*", help="keep the cases whose operator or shape has one")
    parser.add_argument("--seconds", type=float, default=1.5, help="least time for each case")
    parser.add_argument("--level", action="append", help="a SIMD level of ours; may be repeated")
    options = parser.parse_args()

    for level in options.level or LEVELS.get(torch.backends.cpu.get_cpu_capability(), [""]):
        measured = measure_level(level, options.words, options.seconds)
        if not measured:
            parser.error(f"no operator or shape has any of {options.words}")
        print_tables(level or platform.machine(), measured)


if __name__ == "__main__":
    main()
