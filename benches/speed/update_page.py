"""Puts the Markdown tables on standard input in place of those on a page that start alike."""

import re
import sys
from pathlib import Path

TABLE = re.compile(r"(?:^\|.*\n)+", re.MULTILINE)


def heading(table: str) -> tuple[str, ...]:
    return tuple(table.split("|")[1:3])


def main() -> None:
    page = Path(sys.argv[1])
    text = page.read_text(encoding="utf-8")
    fresh = {heading(table): table for table in TABLE.findall(sys.stdin.read())}
    if unplaced := fresh.keys() - map(heading, TABLE.findall(text)):
        sys.exit(f"{page} has no table that starts with {sorted(unplaced)}")
    draft = page.with_suffix(".tmp")
    draft.write_text(TABLE.sub(lambda old: fresh.get(heading(old[0]), old[0]), text), "utf-8")
    draft.replace(page)


if __name__ == "__main__":
    main()
