"""Fuses and shards SmolLM2-135M-Instruct, and proves that the ranks hold its weights.

    torchrun --nproc-per-node 4 examples/smollm2_weight_check.py --save shards

It checks the live model, and prints the command that checks the saved shards. The model is
downloaded from Hugging Face (270 MB, Apache-2.0), unless --reference names a folder.
"""

import argparse
import shlex
from pathlib import Path

import torch
import torch.distributed as dist
import torch.distributed.checkpoint as dcp
from huggingface_hub import snapshot_download
from safetensors.torch import load_file
from torch import Tensor
from torch.distributed.device_mesh import DeviceMesh, init_device_mesh
from torch.distributed.tensor import Placement, Replicate, Shard, distribute_tensor

from ascend_ops.checkpoint import verify_weights

CONVERSIONS = Path(__file__).with_name("smollm2_fused.yaml")


def download() -> Path:
    model = "HuggingFaceTB/SmolLM2-135M-Instruct"
    return Path(snapshot_download(model, allow_patterns="model.safetensors"))


def convert(reference: Path) -> dict[str, Tensor]:
    """The loader under test. It knows nothing of the conversion file."""
    weights = load_file(reference / "model.safetensors")
    for layer in [name.removesuffix("mlp.up_proj.weight") for name in weights if "up_proj" in name]:
        attention, mlp = f"{layer}self_attn", f"{layer}mlp"
        qkv = [weights.pop(f"{attention}.{part}_proj.weight") for part in "qkv"]
        weights[f"{attention}.qkv_proj.weight"] = torch.cat(qkv)
        gate_up = [weights.pop(f"{mlp}.{part}_proj.weight") for part in ("gate", "up")]
        weights[f"{mlp}.gate_up_proj.weight"] = torch.cat(gate_up)
        weights[f"{attention}.o_proj.weight"] = weights[f"{attention}.o_proj.weight"].T
    embedding = torch.nn.functional.pad(weights["model.embed_tokens.weight"], (0, 0, 0, 128))
    return weights | {"model.embed_tokens.weight": embedding, "lm_head.weight": embedding}


def placement(name: str) -> Placement:
    if "norm" in name:
        return Replicate()
    return Shard(1) if "down_proj" in name else Shard(0)


def shard(weights: dict[str, Tensor], mesh: DeviceMesh) -> dict[str, Tensor]:
    return {
        name: distribute_tensor(weight.contiguous(), mesh, [placement(name)], src_data_rank=None)
        for name, weight in weights.items()
    }


def save(model: dict[str, Tensor], folder: Path) -> None:
    dcp.save(model, storage_writer=dcp.HuggingFaceStorageWriter(str(folder), save_distributed=True))


def main() -> None:
    parser = argparse.ArgumentParser(description="Fuses, shards and checks SmolLM2.")
    parser.add_argument("--reference", type=Path, help="a folder with model.safetensors")
    parser.add_argument("--save", type=Path, help="a new folder for the shards")
    options = parser.parse_args()
    if options.save and any(options.save.glob("*.safetensors")):
        parser.error(f"{options.save} already holds a checkpoint")

    dist.init_process_group("gloo")
    reference = options.reference or download()
    model = shard(convert(reference), init_device_mesh("cpu", (dist.get_world_size(),)))
    verify_weights(model, reference, conversions=CONVERSIONS)
    if options.save:
        save(model, options.save)
        if dist.get_rank() == 0:
            arguments = map(str, [reference, options.save, "--conversions", CONVERSIONS])
            print(f"To check the files: ascend-ops verify-weights {shlex.join(arguments)}")
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
