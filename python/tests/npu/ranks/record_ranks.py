"""What torchrun starts: `record_ranks.py FOLDER MODULE...` runs every case of those modules.

Each rank writes its own file, with the traceback of each case, or null where it has passed.
"""

import importlib
import json
import os
import sys
import traceback
from pathlib import Path

import torch
import torch.distributed as dist
import torch_npu  # noqa: F401

folder, *modules = sys.argv[1:]
torch.npu.set_device(int(os.environ["LOCAL_RANK"]))
dist.init_process_group("hccl")
rank, size = dist.get_rank(), dist.get_world_size()
results = {}
for module in modules:
    for name, case in importlib.import_module(module).CASES.items():
        try:
            torch.manual_seed(0)
            case(rank, size, Path(folder))
            torch.npu.synchronize()
            results[name] = None
        except Exception:
            results[name] = traceback.format_exc()
        Path(folder, f"{rank}.json").write_text(json.dumps(results))
dist.destroy_process_group()
