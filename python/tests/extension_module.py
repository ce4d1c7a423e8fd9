"""Builds and imports `test_ops`, whose operators use all that the spec language can say."""

import functools
import importlib.util
import json
import os
import subprocess
import sys
from pathlib import Path


def build():
    """The path of its shared library."""
    manifest = Path(__file__).with_name("extension") / "Cargo.toml"
    # Another interpreter rebuilds pyo3, which would pull it from under a running `cargo test`.
    shared = Path(os.environ.get("CARGO_TARGET_DIR", Path(__file__).parents[2] / "target"))
    target = shared / "test-extension"
    command = ["cargo", "build", f"--manifest-path={manifest}", f"--target-dir={target}"]
    built = subprocess.run(
        [*command, "--message-format=json-render-diagnostics"],
        env=os.environ | {"PYO3_BUILD_EXTENSION_MODULE": "1", "PYO3_PYTHON": sys.executable},
        stdout=subprocess.PIPE,
        check=True,
    )
    files = (json.loads(line).get("filenames", []) for line in built.stdout.splitlines())
    return next(file for each in files for file in each if file.endswith("libtest_ops.so"))


@functools.cache
def load(file):
    spec = importlib.util.spec_from_file_location("test_ops", file)
    module = sys.modules["test_ops"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
