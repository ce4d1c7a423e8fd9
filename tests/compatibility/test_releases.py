"""The installed package keeps what each recorded release offered, and opens what it wrote.

The Rust items are guarded by compiling each release's folder, which is a crate of the workspace.
"""

import json
import shutil
from pathlib import Path

import command_surface
import pytest
import python_surface
import spec_keys
import stored_files
import tomllib

import ascend_ops

HERE = Path(__file__).parent
CORRECTED = tomllib.loads((HERE / "corrected.toml").read_text())
# The first is named, so that a lost folder fails and does not just leave no test to run.
RELEASES = sorted({"0.1.0", *(folder.name for folder in (HERE / "releases").iterdir())})


@pytest.fixture(params=RELEASES)
def release(request):
    return request.param


def recorded(release, name):
    return json.loads((HERE / "releases" / release / f"{name}.json").read_text())


def assert_none(release, breaks):
    unexcused = [each for each in breaks if each not in CORRECTED.get(release, {})]
    assert not unexcused, "\n".join([f"This breaks users of {release}:", *unexcused])


def test_python_names_and_parameters(release):
    current = python_surface.surface("ascend_ops")
    assert_none(release, python_surface.breaks(recorded(release, "python"), current))


def test_torch_schemas(release):
    current = python_surface.schemas(ascend_ops.__name__)
    assert_none(release, python_surface.schema_breaks(recorded(release, "schemas"), current))


def test_subcommands_and_flags(release):
    assert_none(release, command_surface.breaks(recorded(release, "command")))
    for flag in ("--version", "-V"):
        assert ascend_ops.__version__ in command_surface.help_after([flag]).stdout


def test_stored_files_and_reports(release, tmp_path):
    files = shutil.copytree(HERE / "releases" / release / "files", tmp_path / "files")
    assert_none(release, stored_files.breaks(files, recorded(release, "steps")))


def test_every_spec_key_of_the_first_release_is_in_a_spec_that_cargo_builds():
    """Later ones keep the examples of their manual, which crates/spec/tests/specs reads."""
    specs = [*HERE.glob("own-crate/op_specs/*"), *HERE.glob("releases/*/op_specs/*")]
    assert spec_keys.unused(recorded("0.1.0", "spec-keys"), specs) == []


def test_editors_still_know_every_spec_key(release):
    current = spec_keys.of_schema(stored_files.ROOT / "op_specs/schema.json")
    assert [key for key in recorded(release, "spec-keys") if key not in current] == []
