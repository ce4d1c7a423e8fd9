"""What each operator adds to `import ascend_ops`, beside the work that waits for its first use.

    pip install . torch
    python benches/import_cost.py

Each turn is a new process, which times both. The ratio is the median over the turns.
"""

import argparse
import statistics
import subprocess
import sys
import time


def one_turn() -> None:
    # Without torch the package registers nothing, so that this step can be timed alone.
    sys.modules["torch"] = None
    import ascend_ops

    del sys.modules["torch"]
    from ascend_ops import _native, _plugin, _support

    # Finding torch's symbols takes as long for one operator as for many.
    count = len(_native.plugin.operators())
    if layout := _support.gate_layout():
        _native.plugin.find_gate(*layout)

    start = time.perf_counter()
    _plugin.load(_native.plugin, ascend_ops)
    imported = time.perf_counter()
    for name in ascend_ops.__all__:
        getattr(ascend_ops, name)
    for operator in _plugin.OPERATORS.values():
        operator.generated  # noqa: B018
    print(count, imported - start, time.perf_counter() - imported)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--turns", type=int, default=7)
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        return one_turn()
    command = [sys.executable, __file__, "--child"]
    turns = [map(float, subprocess.check_output(command).split()) for _ in range(options.turns)]
    rows = [(n, 1e3 * now / n, 1e3 * later / n, now / (now + later)) for n, now, later in turns]
    count, now, later, share = map(statistics.median, zip(*rows, strict=True))
    print("| Operators | At import, ms each | At first use, ms each | Import / both |")
    print("|--:|--:|--:|--:|")
    print(f"| {count:.0f} | {now:.2f} | {later:.2f} | {share:.3f} |")


if __name__ == "__main__":
    main()
