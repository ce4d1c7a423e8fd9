"""Makes each call twice, through torch_npu and through this package."""

import torch
import torch_npu
from recording import Recorder
from torch.utils._pytree import tree_leaves
from witness_cases import cases

import ascend_ops


def vendor_function(name):
    return getattr(torch_npu, name, None) or getattr(torch, name, None)


recorder = Recorder()
names = ascend_ops._native.plugin.names
results = {"operators": {name: vendor_function(name) is not None for name in names}}
results["schemas"] = {
    name: [
        str(getattr(namespace, name).default._schema).partition("::")[2]
        for namespace in (torch.ops.npu, torch.ops.ascend_ops)
    ]
    for name in names
    if hasattr(torch.ops.npu, name)
}
results["schemas"]["npu_grouped_matmul.List"] = [
    str(namespace.npu_grouped_matmul.List._schema).partition("::")[2]
    for namespace in (torch.ops.npu, torch.ops.ascend_ops)
]
for case in cases(*recorder.arguments):
    sides = []
    for function in [vendor_function(case.operator), getattr(ascend_ops, case.operator)]:
        args, keywords = case.draw("npu")
        given = [value for value in tree_leaves((args, keywords)) if torch.is_tensor(value)]
        storages = [hex(tensor.untyped_storage().data_ptr()) for tensor in given]
        sides.append({**recorder.run(function, *args, **keywords), "storages": storages})
        outputs = sides[-1].get("outputs")
        for position, count in case.written.items() if outputs else []:
            outputs[position][count:] = 0
    results[str(case)] = sides
recorder.save(results)
