"""Builds the package's two shared libraries. All else is in pyproject.toml."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError, PlatformError

# Each library's cargo package and file. The second is no Python module: it is the emulator, which
# `ascend-ops emulate` offers to programs as their CANN.
LIBRARIES = {
    "ascend_ops._native": ("ascend-ops-python", "libascend_ops_native.so"),
    "ascend_ops.libascend_ops_cann": ("ascend-ops-cann-shim", "libascend_ops_cann.so"),
}


class BuildWithCargo(build_ext):
    """One run of cargo builds both. In two, their features differ and all is compiled twice."""

    def build_extensions(self) -> None:
        if not shutil.which("cargo"):
            raise PlatformError("building ascend-ops needs Rust, but `cargo` is not on the PATH")
        profile = os.environ.get("SETUPTOOLS_RUST_CARGO_PROFILE", "release")
        packages = [f"--package={package}" for package, _ in LIBRARIES.values()]
        messages = "--message-format=json-render-diagnostics"
        built = subprocess.run(
            ["cargo", "build", f"--profile={profile}", *packages, messages],
            env=os.environ | {"PYO3_BUILD_EXTENSION_MODULE": "1", "PYO3_PYTHON": sys.executable},
            stdout=subprocess.PIPE,
        )
        if built.returncode:
            raise CompileError("cargo failed, with the messages above")
        artifacts = map(json.loads, built.stdout.splitlines())
        files = {Path(file).name: file for each in artifacts for file in each.get("filenames", [])}
        for module, (_, name) in LIBRARIES.items():
            target = Path(self.get_ext_fullpath(module))
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(files[name], target)


setup(
    ext_modules=[Extension(module, sources=[], py_limited_api=True) for module in LIBRARIES],
    cmdclass={"build_ext": BuildWithCargo},
)
