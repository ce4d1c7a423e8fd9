"""Compares the tables on standard input with those that docs/speed.md records.

    python benches/core_operators.py | python benches/speed/record.py [--update]

Only ratios within one run are compared, and an operator's only with that of the same SIMD level.
Exit status: 1 if one has fallen.
"""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from tables import PATTERN, Table, speedups, tables_in

PAGE = Path(__file__).parents[2] / "docs/speed.md"
LEAST_SHARE = 0.75
"""Of the recorded ratio. From run to run on a shared host, one moves by up to a fifth."""


def falls(recorded: Table, fresh: Table) -> Iterator[str]:
    for row in fresh.rows:
        name = fresh.name(row)
        before = recorded.find(name) or {}
        least = {title: LEAST_SHARE * ratio for title, ratio in speedups(before).items()}
        for title, ratio in speedups(row).items():
            if ratio < least.get(title, 0):
                yield f"{', '.join(name)}: {title} was {before[title]}, and is {row[title]}"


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
    parser.add_argument("--page", type=Path, default=PAGE)
    options = parser.parse_args()

    fresh = tables_in(sys.stdin.read())
    text = options.page.read_text(encoding="utf-8")
    recorded = {table.heading: table for table in tables_in(text)}
    if not fresh:
        sys.exit("the input has no table")
    if unplaced := [table.heading for table in fresh if table.heading not in recorded]:
        sys.exit(f"{options.page} has no table that starts with {unplaced}")
    fallen = [fall for table in fresh for fall in falls(recorded[table.heading], table)]
    if options.update:
        import chart

        text = updated(text, fresh)
        chart.draw(tables_in(text), options.page.with_suffix(".svg"))
        options.page.write_text(text, encoding="utf-8")
    if fallen:
        sys.exit("\n".join(["These figures have fallen:", *fallen]))
    print("No recorded figure has fallen.")


if __name__ == "__main__":
    main()
