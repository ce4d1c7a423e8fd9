"""Our operators against eager PyTorch and torch.compile, on the CPU.

Exit status: 0 if the results agree, whatever the speed.
"""

import argparse
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import report
import torch
from measure import measure_all

LEVELS = {"AVX512": ["avx512", "avx2"], "AVX2": ["avx2"]}
"""Ours to measure, by torch's name for the processor. Elsewhere it is the fastest."""


def main() -> None:
    parser = argparse.ArgumentParser(prog="benches/speed/run", description=__doc__)
    parser.add_argument("words", nargs="*", help="keep the cases whose operator or shape has one")
    parser.add_argument("--seconds", type=float, default=1.5, help="least time for each case")
    parser.add_argument("--level", action="append", help="a SIMD level of ours; may be repeated")
    parser.add_argument("--chart", type=Path, help="also draw the speed-ups, as SVG or PNG")
    options = parser.parse_args()

    capability = torch.backends.cpu.get_cpu_capability()
    results = {}
    for level in options.level or LEVELS.get(capability, [""]):
        # A process reads its level once, so each level gets a new one, with its own peers.
        os.environ["ASCEND_OPS_SIMD"] = level
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            measured = process.submit(measure_all, options.words, options.seconds).result()
        if not measured:
            parser.error(f"no operator or shape has any of {options.words}")
        results[level or "ours"] = measured

    print(f"torch {torch.__version__} ({capability}), {torch.get_num_threads()} threads\n")
    print(report.table(results))
    if options.chart:
        report.draw(results, options.chart)


if __name__ == "__main__":
    main()
