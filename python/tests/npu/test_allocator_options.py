"""The emulator's change to the allocator options of a CUDA build of torch, on imitations of it."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

C10 = """
#include <algorithm>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>

namespace c10::CachingAllocator {
struct AcceleratorAllocatorConfig {
  static KEYS<std::string>& getMutableKeys();
};
KEYS<std::string>& AcceleratorAllocatorConfig::getMutableKeys() {
  static KEYS<std::string> keys{
      "max_split_size_mb", "pinned_reserve_segment_size_mb", "per_process_memory_fraction"};
  return keys;
}
}

extern "C" int key_count() {
  return c10::CachingAllocator::AcceleratorAllocatorConfig::getMutableKeys().size();
}
"""

LOAD = """
import ctypes, sys
c10, *_ = [ctypes.CDLL(path) for path in sys.argv[1:]]
print(c10.key_count())
"""


@pytest.mark.parametrize(("container", "left"), [("unordered_set", 1), ("set", 3), ("vector", 3)])
def test_only_the_known_container_is_changed(container, left, tmp_path):
    libraries = {tmp_path / "libc10.so": ("c++", C10), tmp_path / "libc10_cuda.so": ("c", "")}
    for library, (language, source) in libraries.items():
        options = ["-shared", "-fPIC", f"-DKEYS=std::{container}", f"-Wl,-soname,{library.name}"]
        command = ["c++", *options, "-x", language, "-", "-o", library]
        subprocess.run(command, input=source, text=True, check=True)
    (emulator,) = Path(find_spec("ascend_ops").origin).parent.glob("libascend_ops_cann*.so")

    command = [sys.executable, "-c", LOAD, *libraries, emulator]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert int(done.stdout) == left
    assert ("install a CPU build of torch" in done.stderr) == (left == 3)
