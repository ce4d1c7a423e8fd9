"""Reads the README and the pages of docs/. docs/architecture.md describes the marks on examples."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[4]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

FENCE = re.compile(r"^```([^\n]*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
MARK = re.compile(r"(?:#|//) (Save as|From|Tested by|Not run in CI:) (.+?)\.?")


@dataclass
class Block:
    """A fenced block of code. `mark` and `subject` are the two parts of a comment that opens it."""

    page: Path
    line: int
    language: str
    text: str
    mark: str | None
    subject: str | None

    @property
    def place(self):
        return f"{self.page.name}:{self.line}"

    def runs_as(self, language):
        return self.language == language and self.mark is None


def read(page):
    return page.read_text(encoding="utf-8")


def blocks(page):
    text = read(page)
    for fence in FENCE.finditer(text):
        language, code = fence.groups()
        marked = MARK.fullmatch(code.partition("\n")[0])
        mark, subject = marked.groups() if marked else (None, None)
        yield Block(page, text.count("\n", 0, fence.start()) + 1, language, code, mark, subject)


def prose(page):
    return FENCE.sub("", read(page))
