"""Runs the serving example with the one name changed to the unmodified torch_npu."""

import pickle
import shutil
import sys
from pathlib import Path

import torch_npu  # noqa: F401

sys.path.append(str(Path(__file__).parents[2]))
from serving_cases import EXAMPLE, MODELS, replies

results = Path(sys.argv[1])
changed = shutil.copytree(EXAMPLE, results.parent / "serving")
layers = changed / "layers.py"
layers.write_text(layers.read_text().replace("import ascend_ops as", "import torch_npu as"))
sys.path.insert(0, str(changed))

served = {name: replies(name, "npu") for name in MODELS}
assert "ascend_ops" not in sys.modules
results.write_bytes(pickle.dumps(served))
