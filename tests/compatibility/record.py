"""Records what a release offers and writes, for later ones to be held to. See ci/record-release.

The Python that runs it has that release's wheel.
"""

import argparse
import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import command_surface
import python_surface
import rust_client
import spec_keys
import stored_files
from stored_files import ROOT

import ascend_ops

MANIFEST = """\
[package]
name = "ascend-ops-client-{dashed}"
description = "Uses every Rust item of release {version}"
publish = false
edition = "2024"

[lib]
test = false
doctest = false

[dependencies]
{dependencies}
[build-dependencies]
ascend-ops-codegen.workspace = true
"""
BUILD = """\
fn main() -> Result<(), ascend_ops_codegen::Error> {
    ascend_ops_codegen::Specs::read("op_specs")?.generate()
}
"""
LIBRARY = """\
//! Written by `ci/record-release`. If this does not compile, neither does some user's program.

#![allow(warnings, clippy::all)]

ascend_ops::include_ops!();
include!("items.rs");
"""


def write_json(file: Path, entries: dict[str, Any] | list[Any]) -> None:
    """With one entry on each line."""
    if isinstance(entries, dict):
        lines, ends = [json.dumps({key: entries[key]})[1:-1] for key in entries], "{}"
    else:
        lines, ends = list(map(json.dumps, entries)), "[]"
    file.write_text(ends[0] + "\n" + ",\n".join(lines) + "\n" + ends[1] + "\n")


def record_rust(source: Path, folder: Path) -> None:
    def cargo(*arguments: str, **environment: str) -> bytes:
        command = ["cargo", *arguments, "--locked", "--no-deps"]
        return subprocess.check_output(command, cwd=source, env=os.environ | environment)

    workspace = json.loads(cargo("metadata", "--format-version=1"))
    published = [package for package in workspace["packages"] if package["publish"] is None]
    cargo(
        *("doc", "--lib", *(f"--package={package['name']}" for package in published)),
        RUSTDOCFLAGS=" ".join(rust_client.RUSTDOC_FLAGS),
        **rust_client.RUSTDOC_ENVIRONMENT,
    )
    libraries = sorted(package["targets"][0]["name"] for package in published)
    documents = [Path(workspace["target_directory"], "doc", f"{name}.json") for name in libraries]
    items = rust_client.client(documents)

    # Ours, and those of their dependencies whose types they show.
    others = {entry["name"] for package in published for entry in package["dependencies"]}
    shown = {name for name in others if f" {name.replace('-', '_')}::" in items}
    names = sorted(shown | {package["name"] for package in published})
    dependencies = "".join(f"{name}.workspace = true\n" for name in names)
    (folder / "Cargo.toml").write_text(
        MANIFEST.format(
            version=folder.name, dashed=folder.name.replace(".", "-"), dependencies=dependencies
        )
    )
    (folder / "build.rs").write_text(BUILD)
    (folder / "src").mkdir()
    (folder / "src/lib.rs").write_text(LIBRARY)
    (folder / "src/items.rs").write_text(items)


def record_manuals_specs(source: Path, folder: Path) -> None:
    """Between them, the manual's examples have every key of the spec language."""
    sys.path.append(str(ROOT / "python/tests/npu/manual"))
    from manual_pages import blocks

    folder.mkdir()
    for page in sorted(source.glob("docs/spec*.md")):
        examples = [block.text for block in blocks(page) if block.language == "yaml"]
        for number, example in enumerate(examples, 1):
            (folder / f"{page.stem}-{number:02}.yaml").write_text(example)


def record_imported_specs(source: Path, folder: Path) -> None:
    shutil.copy(source / "crates/import-tests/entries.yaml", folder)
    imported = stored_files.run(folder, "import entries.yaml --only shifted,total --out op_specs")
    (folder / "entries.yaml").unlink()
    imported.check_returncode()


def record_ragged_checkpoint(folder: Path) -> None:
    sys.path.append(str(ROOT / "python/tests/distributed"))
    from rank_pool import RankPool
    from test_ragged_training import save_checkpoint

    mesh = (4,)
    # The checkpoint holds the path that it was given, so that is a relative one.
    os.chdir(folder)
    with tempfile.TemporaryDirectory() as scratch:
        pool = RankPool(math.prod(mesh), Path(scratch, "rendezvous"))
        failure = pool.run(save_checkpoint, mesh, path="ragged_checkpoint", asynchronously=False)
        pool.close()
    if failure:
        sys.exit(failure)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="a checkout of the release")
    source = parser.parse_args().source.resolve()
    release = Path(__file__).resolve().with_name("releases") / ascend_ops.__version__
    if release.exists():
        sys.exit(f"{release} exists, and a record is never rewritten: raise the version first")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, release.name)
        write_json(folder / "steps.json", stored_files.write(folder / "files"))
        write_json(folder / "python.json", python_surface.surface("ascend_ops"))
        write_json(folder / "schemas.json", python_surface.schemas("ascend_ops"))
        write_json(folder / "command.json", command_surface.surface())
        write_json(folder / "spec-keys.json", spec_keys.of_schema(source / "op_specs/schema.json"))
        record_manuals_specs(source, folder / "manual")
        record_imported_specs(source, folder)
        record_rust(source, folder)
        record_ragged_checkpoint(folder)
        shutil.copytree(folder, release)
    print(f"Recorded {release}")


if __name__ == "__main__":
    main()
