"""Runs the manual's Python and shell examples, and checks that no other example goes untested."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from manual_pages import PAGES, ROOT, blocks, read

# Their commands are benchmarks and CI itself.
NOT_RUN = {"speed.md", "testing.md"}
# crates/spec/tests/specs/manual.rs checks their YAML. That of operators.md is quoted from specs.
CHECKED_YAML = {"specs.md", "spec-entry-points.md", "spec-families.md", "spec-python.md"}
GENERATED_YAML = {"operators.md"}
# What examples may read in a checkout.
CHECKOUT = ["crates/emulator/long_tail", "examples", "src/sys", "tests/compatibility/releases"]

EXAMPLES = {page.name: list(blocks(page)) for page in PAGES if page.name not in NOT_RUN}
RUNNABLE = [
    name
    for name, page in EXAMPLES.items()
    if any(block.runs_as("sh") or block.runs_as("python") for block in page)
]


def execute(command, folder, without=()):
    """Its exit status, and all that it prints."""
    environment = {name: value for name, value in os.environ.items() if name not in without}
    environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    done = subprocess.run(command, cwd=folder, env=environment, timeout=900, **pipes)
    return done.returncode, done.stdout


def missing_lines(shown, printed):
    """`…` stands for any text, and the width of a gap does not count."""
    for line in shown.splitlines():
        parts = [re.escape(" ".join(part.split())) for part in line.split("…")]
        pattern = re.compile(".*".join(parts))
        if not any(pattern.fullmatch(" ".join(each.split())) for each in printed.splitlines()):
            yield line


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """For each page, a stand-in for the checkout, with the files that the page has one save."""
    made = {name: tmp_path_factory.mktemp(name) for name in RUNNABLE}
    for name, folder in made.items():
        for path in CHECKOUT:
            shutil.copytree(ROOT / path, folder / path, ignore=shutil.ignore_patterns("target"))
        for block in EXAMPLES[name]:
            if block.mark == "Save as":
                (folder / block.subject).write_text(block.text)
    return made


@pytest.fixture(scope="module")
def python_outcomes(folders, tmp_path_factory):
    examples = [
        (block.place, str(folder), block.text)
        for name, folder in folders.items()
        for block in EXAMPLES[name]
        if block.runs_as("python")
    ]
    folder = tmp_path_factory.mktemp("python")
    files = folder / "examples.json", folder / "results.json"
    files[0].write_text(json.dumps(examples))
    script = Path(__file__).with_name("run_manual_python.py")
    status, printed = execute(["ascend-ops", "emulate", "--", "python", script, *files], folder)
    assert status == 0, printed
    return json.loads(files[1].read_text())


@pytest.mark.parametrize("name", RUNNABLE)
def test_the_examples_run_as_written(name, folders, python_outcomes):
    # CI sets this variable. A newcomer who follows the README has not.
    without = ["TORCH_DEVICE_BACKEND_AUTOLOAD"] if name == "README.md" else []
    printed = ""
    for block in EXAMPLES[name]:
        if block.runs_as("python"):
            status, printed = python_outcomes[block.place]
        elif block.runs_as("sh"):
            status, printed = execute(["bash", "-ec", block.text], folders[name], without)
        else:
            if block.language == "text output":
                assert not list(missing_lines(block.text, printed)), f"{block.place}\n{printed}"
            continue
        assert status == 0, f"{block.place}\n{printed}"


def test_output_that_was_not_printed_is_found():
    shown = "a … c\nb  1\nb 2\na\n"
    assert list(missing_lines(shown, "a b c\n  b 1\n")) == ["b 2", "a"]


def fault(block, page):
    """Why nothing tests the block, unless it says so itself."""
    name = block.page.name
    match block.mark, block.language:
        case "Not run in CI:", _:
            return None
        case "Tested by", _:
            return None if (ROOT / block.subject.split()[0]).exists() else "there is no such test"
        case "From", _:
            excerpt = block.text.partition("\n")[2]
            return None if excerpt in read(ROOT / block.subject) else "the file has other text"
        case "Save as", _:
            is_used = any(block.subject in other.text for other in page if other is not block)
            return None if is_used and name in RUNNABLE else "no example uses the file"
        case None, "rust" | "rust,no_run":
            is_doctest = f'/{name}")]' in read(ROOT / "src/lib.rs")
            return None if is_doctest else "src/lib.rs does not include the page"
        case None, "yaml" if name in CHECKED_YAML | GENERATED_YAML:
            return None
        case None, "text output" if name in RUNNABLE:
            return None
        case None, "python" | "sh" | "text" | "toml":
            return None
    return "it needs another language, or a mark"


def test_every_example_is_tested_or_says_why_not():
    faults = {block.place: fault(block, page) for page in EXAMPLES.values() for block in page}
    assert {place: why for place, why in faults.items() if why} == {}
