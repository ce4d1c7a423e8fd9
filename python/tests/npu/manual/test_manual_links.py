"""Every link of the manual leads to a file and a heading, and every page can be reached."""

import re
from collections import Counter

import pytest
from manual_pages import PAGES, ROOT, prose


def links(page):
    without_code = re.sub(r"`[^`\n]*`", "", prose(page))
    return re.findall(r"\]\(([^)\s]+)\)", without_code)


def anchors(page):
    """As GitHub makes them from headings, with a number after each repeat."""
    seen = Counter()
    for heading in re.findall(r"^#+ (.+)", prose(page), re.MULTILINE):
        anchor = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
        yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
        seen[anchor] += 1


def broken_links(page):
    for link in links(page):
        if "://" in link:
            continue
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_somewhere(page):
    assert list(broken_links(page)) == []


def test_a_missing_file_or_heading_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# `a_b`, c\n## Twice\n## Twice\n```sh\n# comment\n```\n"
        "[a](#a_b-c) [b](page.md#twice-1) `[c](code.md)` [`d`](gone.md) [e](#comment)"
    )
    assert list(broken_links(page)) == ["gone.md", "#comment"]


def test_the_readme_lists_every_page():
    readme, *pages = PAGES
    listed = {ROOT / link for link in links(readme)}
    assert [page.name for page in pages if page not in listed] == []
