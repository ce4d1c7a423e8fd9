"""verify_weights on real ranks."""

import itertools
import json

import pytest
import torch
import torch.distributed as dist
import torch.distributed.checkpoint as dcp
from processes import run_command
from rank_helpers import Traffic, on_axis, ragged, spread
from safetensors.torch import save_file
from torch.distributed.algorithms._checkpoint.checkpoint_wrapper import checkpoint_wrapper
from torch.distributed.checkpoint.filesystem import SerializationFormat
from torch.distributed.device_mesh import DeviceMesh
from torch.distributed.fsdp import fully_shard
from torch.distributed.tensor import DTensor, Partial, Replicate, Shard
from torch.distributed.tensor.placement_types import _StridedShard

from ascend_ops.checkpoint import WeightCheckError, WeightMismatchError, verify_weights
from ascend_ops.distributed import distribute_ragged

SHAPE = (5, 4, 3)


def weight():
    return torch.arange(1.0, 61.0).view(SHAPE)


def saved(folder, **tensors):
    if dist.get_rank() == 0:
        save_file(tensors, folder / "reference.safetensors")
    dist.barrier()
    return folder / "reference.safetensors"


def check(state, reference, **options):
    """The report, once it is known to be the same on all ranks."""
    report = verify_weights(state, reference, verbose=False, raise_on_failure=False, **options)
    everyone = [None] * dist.get_world_size()
    dist.all_gather_object(everyone, report)
    assert all(other == report for other in everyone)
    return report


def layouts(mesh):
    """Ways to spread a whole tensor: uneven, with empty ranks, strided and ragged."""
    choices = [Replicate(), Shard(0), Shard(2), _StridedShard(0, split_factor=2)]
    for placements in itertools.product(choices, repeat=mesh.ndim):
        yield lambda full, placements=placements: spread(full, mesh, placements)
    for choice in range(3):
        placements = ragged(mesh, choice, dims=(0, 1))
        yield lambda full, placements=placements: distribute_ragged(full, mesh, placements)


def test_every_layout_passes_and_a_wrong_element_names_its_ranks(mesh, tmp_path):
    reference = saved(tmp_path, w=weight())
    wrong = weight()
    wrong[3, 1, 2] = -1
    for distribute in layouts(mesh):
        assert check({"w": distribute(weight())}, reference).passed
        tensor = distribute(wrong)
        holds = [None] * mesh.size()
        dist.all_gather_object(holds, bool((tensor.to_local() == -1).any()))
        (row,) = check({"w": tensor}, reference).tensors
        assert row.mismatched_in == tuple(rank for rank, has in enumerate(holds) if has)
        assert row.load_dtype_mismatches == sum(holds)
        first = row.first_difference
        assert (first.reference_index, first.reference, first.actual) == ((3, 1, 2), 42, -1)


def test_conversions_reach_into_ragged_shards(mesh, tmp_path):
    a, b = torch.randn(3, 4, 2), torch.randn(3, 4, 3)
    rule = {"from": ["a", "b"], "to": "w", "steps": [{"concat": 2}, {"permute": [2, 1, 0]}]}
    fused = torch.cat([a, b], 2).permute(2, 1, 0).bfloat16().contiguous()
    state = {"w": distribute_ragged(fused, mesh, ragged(mesh, dims=(0, 1)))}
    report = check(state, saved(tmp_path, a=a, b=b), conversions={"rules": [rule]})
    assert [row.result for row in report.tensors] == ["DTYPE_CAST", "DTYPE_CAST"]


def test_each_plain_replica_is_checked_and_all_ranks_raise(mesh, tmp_path):
    reference, last = saved(tmp_path, w=weight()), mesh.size() - 1
    state = {"w": weight() + (dist.get_rank() == last)}
    with pytest.raises(WeightMismatchError, match=f"found 2.0 in rank {last}") as failure:
        verify_weights(state, reference, out=tmp_path / "out")
    assert failure.value.report.tensors[0].elements == 60 * mesh.size()
    stored = json.loads((tmp_path / "out" / "report.json").read_text())
    assert stored["tensors"][0]["mismatched_in"] == [{"rank": last}]


def test_pipeline_stages_cover_the_reference_together(mesh, tmp_path):
    stages = {f"w{rank}": weight() + rank for rank in range(mesh.size())}
    reference, own = saved(tmp_path, **stages), f"w{dist.get_rank()}"
    assert check({own: stages[own]}, reference).passed
    row = check({} if own == "w1" else {own: stages[own]}, reference).tensors[0]
    assert (row.name, row.result) == ("w1", "INCOMPLETE")


def test_a_rank_of_the_mesh_may_not_lack_its_replica(mesh, tmp_path):
    state = {"w": spread(weight(), mesh, on_axis(mesh, Replicate()))}
    row = check({} if dist.get_rank() == 1 else state, saved(tmp_path, w=weight())).tensors[0]
    assert (row.result, row.kind) == ("INCOMPLETE", "model")


def test_a_smaller_mesh_or_group_leaves_other_ranks_out(mesh, tmp_path):
    reference, ranks = saved(tmp_path, w=weight()), list(range(1, mesh.size()))
    state = {"w": spread(weight(), DeviceMesh(mesh.device_type, ranks), [Shard(0)])}
    assert check(state, reference).summary.elements == 60
    group = dist.new_group(ranks)
    if dist.get_rank() == 0:
        with pytest.raises(ValueError, match="not a member"):
            verify_weights(state, reference, group=group)
    else:
        assert verify_weights(state, reference, group=group, verbose=False).passed


class Broken(torch.nn.Module):
    def state_dict(self):
        raise KeyError("no state today")


def test_one_ranks_exception_reaches_all(mesh, tmp_path):
    reference, good = saved(tmp_path, w=weight()), {"w": weight()}
    renamed = {"rules": [{"from": "w", "to": "v"}]}
    for rank, arguments, message in [
        (1, {"model": Broken()}, "rank 1: KeyError: 'no state today'"),
        (0, {"model": Broken()}, "rank 0: KeyError"),
        (1, {"model": {"w": weight().to("meta")}}, "rank 1: .*w: .*meta device"),
        (1, {"model": None}, "rank 1: TypeError"),
        (1, {"reference": tmp_path / "gone"}, "rank 1: .*gone: No such file"),
        (1, {"conversions": renamed}, "different references or conversions"),
        (0, {"out": reference}, "rank 0: .*cannot write the report"),
    ]:
        own = arguments if dist.get_rank() == rank else {}
        with pytest.raises(WeightCheckError, match=message):
            verify_weights(**{"model": good, "reference": reference} | own)
    assert check(good, reference).passed


def test_a_dtensor_without_its_values_is_refused(mesh, tmp_path):
    reference = saved(tmp_path, w=weight())
    partial = DTensor.from_local(weight(), mesh, on_axis(mesh, Partial()))
    with pytest.raises(WeightCheckError, match="no rank holds its values"):
        verify_weights({"w": partial}, reference)
    rows = on_axis(mesh, Shard(0))
    short = DTensor.from_local(weight()[:1], mesh, rows, shape=SHAPE, stride=(12, 3, 1))
    with pytest.raises(WeightCheckError, match=r"local shape is \(1, 4, 3\)"):
        verify_weights({"w": short}, reference)


def test_fsdp_is_checked_without_gathering(mesh, tmp_path):
    model = torch.nn.Sequential(torch.nn.Linear(512, 301), torch.nn.BatchNorm1d(301))
    reference = saved(tmp_path, **model.state_dict())
    fully_shard(model, mesh=mesh)
    with Traffic() as traffic:
        assert verify_weights(model, reference, verbose=False).passed
    sent = [t for t in torch.utils._pytree.tree_leaves(traffic.arguments) if torch.is_tensor(t)]
    assert 0 < max(tensor.nbytes for tensor in sent) < 16_000


@pytest.mark.parametrize("consolidate", [False, True])
def test_the_command_reads_torchs_shards_on_either_side(mesh, tmp_path, consolidate):
    whole = {"w": weight(), "columns": weight() + 1}
    # Consolidation in torch 2.14 turns a tensor of no dimensions into 0.
    whole["scalar"] = torch.full([1] if consolidate else [], 3.0)
    reference = saved(tmp_path, **whole)
    state = whole | {
        "w": spread(whole["w"], mesh, [Shard(0)] * mesh.ndim),
        "columns": spread(whole["columns"], mesh, on_axis(mesh, Shard(2))),
    }
    shards = tmp_path / "shards"
    writer = dcp.HuggingFaceStorageWriter(
        str(shards), save_distributed=True, enable_consolidation=consolidate
    )
    dcp.save(state, storage_writer=writer)
    assert check(whole, shards).passed
    if dist.get_rank() == 0:
        assert run_command("verify-weights", reference, shards).returncode == 0


@pytest.mark.parametrize("form", [form.value for form in SerializationFormat])
def test_a_distributed_checkpoint_is_read_on_either_side(mesh, tmp_path, form):
    whole = {"w": weight(), "columns": weight() + 1, "turned": weight().mT, "s": torch.tensor(3)}
    whole["empty"] = torch.ones(0, 2)
    reference = saved(tmp_path, **{name: w.contiguous() for name, w in whole.items()})
    state = whole | {
        "w": spread(whole["w"], mesh, [Shard(0)] * mesh.ndim),
        "columns": spread(whole["columns"], mesh, on_axis(mesh, Shard(2))),
        "step": 7,
        # Only torch.save keeps strides.
        "turned": whole["turned"] if form == "torch_save" else whole["turned"].contiguous(),
    }
    shards = tmp_path / "shards"
    writer = dcp.FileSystemWriter(shards, serialization_format=SerializationFormat(form))
    dcp.save(state, storage_writer=writer)
    assert check(whole, shards).ignored == ("step",)
    assert check(whole, shards).passed
    wrong = weight()
    wrong[4, 1, 2] = -1
    (row, *_) = check(whole | {"turned": wrong.mT}, shards).tensors
    assert (row.name, row.first_difference.reference_index) == ("turned", (4, 2, 1))
    if dist.get_rank() == 0:
        assert run_command("verify-weights", reference, shards).returncode == 0
        (shards / "__1_0.distcp").unlink()
        lost = run_command("verify-weights", reference, shards)
        assert lost.returncode == 1 and "no file __1_0.distcp" in lost.stdout


def test_plain_shards_are_placed_by_their_named_dimension(mesh, tmp_path):
    reference, rank = saved(tmp_path, w=weight()), dist.get_rank()
    parts = weight().tensor_split(mesh.size(), dim=2)
    conversions = {"sharded": [{"names": "w", "dim": 2}]}
    assert check({"w": parts[rank]}, reference, conversions=conversions).passed
    assert not check({"w": parts[-1 - rank]}, reference, conversions=conversions).passed
    lacking = check({} if rank == 1 else {"w": parts[rank]}, reference, conversions=conversions)
    assert lacking.tensors[0].result == "INCOMPLETE"
    unsplit = {"w": weight() if rank == 0 else parts[rank]}
    assert "do not add up" in check(unsplit, reference, conversions=conversions).tensors[0].note
    half = check({"w": weight()[:, :2]}, reference)
    assert "list it under sharded, with dim 1" in half.tensors[0].note


def test_compiled_and_ddp_models_are_seen_through(mesh, tmp_path):
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(3, 2), torch.nn.Linear(2, 2))
    reference = saved(tmp_path, **model.state_dict())
    model[0] = checkpoint_wrapper(model[0])
    model[1] = torch.compile(model[1], backend="eager")
    wrapped = torch.compile(torch.nn.parallel.DistributedDataParallel(model), backend="eager")
    assert check(wrapped, reference).passed
    assert check(dict(wrapped.named_parameters()), reference).passed
    if dist.get_rank() == 1:
        model[1].bias.data[0] += 1
    row = check(wrapped, reference).tensors[0]
    assert (row.name, row.mismatched_in) == ("1.bias", (1,))


def test_a_pickled_module_is_refused_with_the_remedy(tmp_path):
    module = tmp_path / "module.pt"
    torch.save(torch.nn.Linear(2, 2), module)
    result = run_command("verify-weights", module, module)
    assert result.returncode == 2 and "Linear: save a state_dict()" in result.stderr
