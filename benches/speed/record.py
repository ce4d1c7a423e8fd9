"""Compares the tables on standard input with those that docs/speed.md records.

    python benches/core_operators.py | python benches/speed/record.py [--update [--accept]]

Only ratios within one run are compared, and an operator's only with that of the same SIMD level.
Exit status: 1 if one has fallen, or none could be compared.
"""

import argparse
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

from tables import PATTERN, Table, speedups, tables_in

PAGE = Path(__file__).parents[2] / "docs/speed.md"
LEAST_SHARE = 0.75
"""Of the recorded ratio. From run to run on a shared host, one moves by up to a fifth."""


@dataclass
class Comparison:
    """Of fresh ratios with the recorded ones."""

    compared: int = 0
    fallen: list[str] = field(default_factory=list)
    unrecorded: list[str] = field(default_factory=list)

    def add(self, recorded: Table, fresh: Table) -> None:
        for row in fresh.rows:
            name = fresh.name(row)
            before = recorded.find(name) or {}
            known = speedups(before)
            for title, ratio in speedups(row).items():
                figure = f"{', '.join(name)}: {title}"
                if title not in known:
                    self.unrecorded.append(figure)
                    continue
                self.compared += 1
                if ratio < LEAST_SHARE * known[title]:
                    self.fallen.append(f"{figure} was {before[title]}, and is {row[title]}")


def updated(text: str, fresh: list[Table]) -> str:
    def replacement(match: re.Match[str]) -> str:
        table = Table.parse(match[0])
        changes = [change for change in fresh if change.heading == table.heading]
        for change in changes:
            table.update(change)
        return str(table) if changes else match[0]

    return PATTERN.sub(replacement, text)


def main() -> None:
    parser = argparse.ArgumentParser(description="Checks that no recorded figure has fallen.")
    parser.add_argument(
        "--update", action="store_true", help="then record them, and draw the chart"
    )
    parser.add_argument("--accept", action="store_true", help="even if a figure has fallen")
    parser.add_argument("--page", type=Path, default=PAGE)
    options = parser.parse_args()

    fresh = tables_in(sys.stdin.read())
    text = options.page.read_text(encoding="utf-8")
    recorded = {table.heading: table for table in tables_in(text)}
    if not fresh:
        sys.exit("the input has no table")
    if unplaced := [table.heading for table in fresh if table.heading not in recorded]:
        sys.exit(f"{options.page} has no table that starts with {unplaced}")
    comparison = Comparison()
    for table in fresh:
        comparison.add(recorded[table.heading], table)
    for figure in comparison.unrecorded:
        print(f"Not recorded so far: {figure}")
    if comparison.fallen and not options.accept:
        advice = "Nothing was recorded. Add --accept to record them all the same."
        lines = ["These figures have fallen:", *comparison.fallen, *[advice] * options.update]
        sys.exit("\n".join(lines))
    if options.update:
        import chart

        text = updated(text, fresh)
        chart.draw(tables_in(text), options.page.with_suffix(".svg"))
        options.page.write_text(text, encoding="utf-8")
    elif comparison.compared == 0:
        sys.exit("none of these figures is recorded, so nothing was compared")
    print(f"Of {comparison.compared} recorded figures, {len(comparison.fallen)} have fallen.")


if __name__ == "__main__":
    main()
