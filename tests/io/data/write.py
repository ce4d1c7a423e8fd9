"""Writes the files beside it, with the writers of NumPy, safetensors and huggingface_hub."""

import json
import os
from pathlib import Path

import ml_dtypes
import numpy as np
from huggingface_hub import split_state_dict_into_shards_factory
from safetensors.numpy import save_file

os.chdir(Path(__file__).parent)
matrix = np.array([[1, -2, 3], [0.5, 0, 448]], np.float32)

np.save("matrix.npy", matrix)
arrays = {
    "plain": matrix,
    "fortran": np.asfortranarray(matrix),
    "big_endian": matrix.astype(">f8"),
    "both": np.asfortranarray(matrix.astype(">f2")),
    "bf16": matrix.astype(ml_dtypes.bfloat16),
    "f8e4m3": np.asfortranarray(matrix.astype(ml_dtypes.float8_e4m3fn)),
    "f8e5m2": matrix.astype(ml_dtypes.float8_e5m2),
    "complex": np.array([1 + 2j], ">c8"),
    "scalar": np.int64(-7),
    "empty": np.zeros((0, 3), np.int32),
    "text": np.array(["a", "bc"]),
    "deep": np.zeros((1,) * 9, np.uint8),
}
np.savez("stored.npz", **arrays)
np.savez_compressed("deflated.npz", **arrays)

model = {
    "embed.weight": matrix.astype(ml_dtypes.bfloat16),
    "head.weight": matrix.T.copy(),
    "norm.weight": np.array([0.25, 4], np.float16),
}
split = split_state_dict_into_shards_factory(
    model,
    get_storage_size=lambda array: array.nbytes,
    filename_pattern="model{suffix}.safetensors",
    max_shard_size=28,
)
os.makedirs("model", exist_ok=True)
for file, names in split.filename_to_tensors.items():
    save_file({name: model[name] for name in names}, f"model/{file}", {"format": "pt"})
index = {"metadata": split.metadata, "weight_map": split.tensor_to_filename}
Path("model/model.safetensors.index.json").write_text(json.dumps(index, indent=2) + "\n")
