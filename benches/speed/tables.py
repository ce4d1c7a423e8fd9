"""Markdown tables, in which a benchmark reports and the manual records."""

import math
import re
from dataclasses import dataclass
from itertools import takewhile

PATTERN = re.compile(r"(?:^\|.*\n)+", re.MULTILINE)
BAR = re.compile(r"(?<!\\)\|")

DECODER = ("Prefill ratio", "Decode ratio")
HIGHER_IS_BETTER = ("Speed-up", "gloo / emulator", "Share of the peak", *DECODER)
LOWER_IS_BETTER = ("Emulator / ", "Kernel / copy", "Ours / torch_npu", "Share of transformers")
"""How the titles of the columns start that hold a ratio within one run."""

Row = dict[str, str]


@dataclass
class Table:
    alignments: dict[str, str]
    """By the title of each column."""
    rows: list[Row]

    @classmethod
    def parse(cls, text: str) -> "Table":
        titles, alignments, *rows = (
            [cell.strip() for cell in BAR.split(line)[1:-1]] for line in text.splitlines()
        )
        return cls(
            dict(zip(titles, alignments, strict=True)),
            [dict(zip(titles, row, strict=True)) for row in rows],
        )

    def __str__(self) -> str:
        titles = list(self.alignments)
        lines = [titles, *([row.get(title, "") for title in titles] for row in self.rows)]
        header, *rows = ("|" + "|".join(f" {c} " if c else " " for c in it) + "|" for it in lines)
        return "\n".join([header, f"|{'|'.join(self.alignments.values())}|", *rows, ""])

    @property
    def heading(self) -> tuple[str, ...]:
        """What tells it from the other tables of a page."""
        return tuple(self.alignments)[:2]

    def name(self, row: Row) -> tuple[str, ...]:
        """The cells before the first column of figures, or else the first cell."""
        titles = list(takewhile(lambda it: ":" not in self.alignments[it], self.alignments))
        if len(titles) == len(self.alignments):
            titles = titles[:1]
        return tuple(row[title] for title in titles)

    def find(self, name: tuple[str, ...]) -> Row | None:
        return next((row for row in self.rows if self.name(row) == name), None)

    def update(self, fresh: "Table") -> None:
        """Other rows and columns stay. A new row comes after the one that it follows in `fresh`."""
        self.alignments |= fresh.alignments
        place = len(self.rows)
        for row in fresh.rows:
            known = self.find(fresh.name(row))
            if known is None:
                self.rows.insert(place, known := dict(row))
            known.update(row)
            place = self.rows.index(known) + 1


def tables_in(text: str) -> list[Table]:
    return [Table.parse(table) for table in PATTERN.findall(text)]


def speedups(row: Row) -> dict[str, float]:
    """The row's ratios by their columns, each turned so that more is better."""
    found = {}
    for title, cell in row.items():
        number = re.search(r"\d+(\.\d+)?", cell)
        if number is None:
            continue
        if title.startswith(HIGHER_IS_BETTER):
            found[title] = float(number[0])
        elif title.startswith(LOWER_IS_BETTER):
            found[title] = 1 / float(number[0]) if float(number[0]) else math.inf
    return found
