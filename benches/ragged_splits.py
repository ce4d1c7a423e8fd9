"""Times one rank's all-to-all splits against the quadratic method, which re-sums the units.

python benches/ragged_splits.py
"""

import math
import random
import statistics
import sys
import time
from collections.abc import Callable, Sequence

from ascend_ops.distributed import RaggedShard, ragged_all_to_all_splits

Splits = tuple[list[int], list[int]]

ROUNDS = 9
TARGET_RANKS, TARGET_SHARE = 4096, 0.01


def quadratic(
    shape: Sequence[int], source: Sequence[int], target: Sequence[int], rank: int
) -> Splits:
    def interval(units: Sequence[int], at: int) -> tuple[int, int]:
        size = math.prod(shape) // sum(units)
        start = sum(units[:at]) * size
        return start, start + units[at] * size

    def overlaps(own: tuple[int, int], units: Sequence[int]) -> list[int]:
        others = (interval(units, peer) for peer in range(len(units)))
        return [max(0, min(own[1], end) - max(own[0], start)) for start, end in others]

    return overlaps(interval(source, rank), target), overlaps(interval(target, rank), source)


def seconds(call: Callable[[], Splits], repeats: int) -> float:
    start = time.process_time()
    for _ in range(repeats):
        call()
    return (time.process_time() - start) / repeats


def measure(ranks: int) -> list[float]:
    """Median CPU seconds: quadratic, ours, and ours with both placements built in the call."""
    generator = random.Random(ranks)
    before, after = (tuple(generator.randint(1, 8) for _ in range(ranks)) for _ in range(2))
    shape, rank = (math.lcm(sum(before), sum(after)), 64), ranks // 2
    source, target = RaggedShard((0,), before), RaggedShard((0,), after)

    def from_units() -> Splits:
        built = RaggedShard((0,), before), RaggedShard((0,), after)
        return ragged_all_to_all_splits(shape, *built, rank)

    calls: list[tuple[Callable[[], Splits], int]] = [
        (lambda: quadratic(shape, before, after, rank), 1),
        (lambda: ragged_all_to_all_splits(shape, source, target, rank), 100),
        (from_units, 100),
    ]
    expected, *results = (call() for call, _ in calls)
    if any(result != expected for result in results):
        sys.exit(f"the methods disagree at {ranks} ranks")
    rounds = [[seconds(call, repeats) for call, repeats in calls] for _ in range(ROUNDS)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def main() -> int:
    print("| Ranks | Quadratic | Ours | Share | With building both placements | Share |")
    print("|---|---|---|---|---|---|")
    shares = {}
    for ranks in (1024, TARGET_RANKS):
        slow, *ours = measure(ranks)
        cells = [f"{taken * 1e6:.0f} µs | {taken / slow:.3%}" for taken in ours]
        print(f"| {ranks:,} | {slow * 1e3:.0f} ms | {' | '.join(cells)} |")
        shares[ranks] = ours[0] / slow
    is_met = shares[TARGET_RANKS] < TARGET_SHARE
    print(f"\nUnder {TARGET_SHARE:.0%} at {TARGET_RANKS:,} ranks: {'met' if is_met else 'MISSED'}")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
