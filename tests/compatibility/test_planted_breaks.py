"""Each guard fails on a break of its kind, and lets an addition pass."""

import json
import shutil
from pathlib import Path
from types import ModuleType

import command_surface
import pytest
import python_surface
import spec_keys
import stored_files

RELEASE = Path(__file__).parent / "releases/0.1.0"

MODULE = """
import dataclasses
__all__ = ["scale", "Report", "Failure"]

def scale(x, /, by, dim=0, *, exact=False): ...

class Failure(RuntimeError): ...

@dataclasses.dataclass
class Report:
    passed: bool
    def __bool__(self): ...
    def row(self, name): ...
"""


def changed(text, old, new):
    assert old in text
    return text.replace(old, new)


def python_breaks(old, new):
    def surface(source):
        module = ModuleType("sample")
        exec(source, vars(module))
        return python_surface.module_surface(module)

    return list(python_surface.breaks(surface(MODULE), surface(changed(MODULE, old, new))))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("scale", "rescale", "sample.scale is gone"),
        ("by", "factor", "`by` cannot be passed"),
        ("dim=0", "axis=1, dim=0", "`dim` cannot be passed"),
        ("dim=0, *", "*, dim=0", "`dim` cannot be passed"),
        ("/, by", "by, /", "`by` cannot be passed"),
        ("dim=0", "dim=-1", "`dim` no longer defaults to 0"),
        ("exact=False", "exact", "`exact` no longer defaults"),
        ("exact=False", "exact=False, mode", "`mode` is new and required"),
        ("RuntimeError", "Exception", "no longer a RuntimeError"),
        ("passed", "ok", "Report.passed is gone"),
        ("__bool__", "truth", "Report.__bool__ is gone"),
        ("def row", "@property\n    def row", "Report.row changed"),
    ],
)
def test_a_python_break_is_caught(old, new, message):
    assert message in "\n".join(python_breaks(old, new))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("dim=0", "dim=0, keep=True"),
        ("*, exact", "exact"),
        ("x, /, by", "input, by=1"),
        ("passed: bool", "passed: bool\n    note: str = ''"),
    ],
)
def test_a_python_addition_passes(old, new):
    assert python_breaks(old, new) == []


@pytest.mark.parametrize(
    ("old", "new", "is_break"),
    [
        ("npu_swiglu(", "npu_swi_glu(", True),
        ("int dim=-1", "int axis=-1", True),
        ("int dim=-1", "int dim=0", True),
        ("int dim=-1", "*, int dim=-1", True),
        ("int dim=-1", "float dim=-1", True),
        ("int dim=-1", "int dim=-1, *, int mode", True),
        ("-> Tensor", "-> (Tensor, Tensor)", True),
        ("int dim=-1", "int dim=-1, *, int mode=0", False),
    ],
)
def test_a_changed_schema(old, new, is_break):
    released = json.loads((RELEASE / "schemas.json").read_text())
    [swiglu] = [schema for schema in released if "::npu_swiglu(" in schema]
    current = [changed(each, old, new) if each == swiglu else each for each in released]
    expected = [f"no operator serves {swiglu}"] if is_break else []
    assert list(python_surface.schema_breaks(released, current)) == expected


def test_a_lost_subcommand_flag_value_or_default_is_caught():
    """The real command, against the record of a release that offered more."""
    arguments = ["--seed 1", "--fast", "-z", "--format pickle", "--custom-operators yes", "--dim"]
    released = {
        "train": {},
        "run": {"arguments": arguments, "defaults": {"--seed": "7"}, "required": ["<>"]},
    }
    assert list(command_surface.breaks(released)) == [
        "`train` is gone",
        *(f"`run {refused}` is refused" for refused in arguments[1:]),
        "`run --seed` no longer defaults to 7",
        "`run` requires more arguments",
    ]


@pytest.mark.parametrize(
    ("file", "old", "new", "step", "message"),
    [
        ("fused.safetensors", b'"ascend_ops"', b'"ascend_opz"', "fused.json", "lost [].operator"),
        ("npy/x_out.npy", b"NUMPY", b"NUMPI", "npy", "compare npy"),
        ("bin/ascend-ops.json", b'"files"', b'"sizes"', "bin", "compare bin"),
        # Inputs that open without their attributes give other results.
        ("bin-inputs/ascend-ops.json", b"0.5", b"9.5", "bin", "compare bin"),
        ("conversions.yaml", b"unstack:", b"unbind:", "model.safetensors", "unbind"),
        ("reports/check.json", b'"verdict"', b'"outcome"', "check", "outcome"),
        ("reports/check.xml", b" tests=", b" cases=", "check", "testsuite.cases"),
        ("reports/trace.jsonl", b'"strides"', b'"steps"', "trace", "value.steps"),
        ("reports/report.json", b'"INCOMPLETE"', b'"MISSING"', "faulty", 'result = "MISSING"'),
        ("reports/tensors.csv", b"note", b"remark", "faulty", "remark"),
    ],
)
def test_a_stored_file_that_is_not_understood_is_caught(tmp_path, file, old, new, step, message):
    files = shutil.copytree(RELEASE / "files", tmp_path / "files")
    (files / file).write_bytes(changed((files / file).read_bytes(), old, new))
    steps = [each for each in json.loads((RELEASE / "steps.json").read_text()) if step in each[0]]
    assert message in "\n".join(stored_files.breaks(files, steps))


def test_a_spec_key_that_no_spec_uses_is_caught():
    keys = ["outputs.*.summed", "outputs.*.unwritten.*.on", "aclnn.*.header"]
    specs = [RELEASE.parents[1] / "own-crate/op_specs/weigh_backward.yaml"]
    assert spec_keys.unused(keys, specs) == keys[1:]
