"""What the installed package holds, and how it meets a torch that it cannot use."""

import inspect
import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from processes import run_python

import ascend_ops
from ascend_ops import _native

PACKAGE = Path(ascend_ops.__file__).parent
WITHOUT_TORCH = "import sys; sys.modules['torch'] = None\n"


def output_of(*command, **environment):
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    return done.stdout + done.stderr


def python(source, **environment):
    return output_of(sys.executable, "-c", source, **environment)


def test_the_stubs_follow_the_specs():
    fix = "python -c 'import ascend_ops as a; print(a._native.plugin.stubs(), end=\"\")'"
    stubs = (PACKAGE / "_stubs.pyi").read_text()
    assert stubs == _native.plugin.stubs(), f"write python/ascend_ops/_stubs.pyi again with: {fix}"


def test_functions_have_the_specs_signature_and_documentation():
    function = ascend_ops.npu_add_rms_norm_dynamic_quant
    epsilon = inspect.signature(function).parameters["epsilon"]
    assert (epsilon.default, epsilon.kind) == (1e-6, inspect.Parameter.KEYWORD_ONLY)
    assert function.__doc__.startswith("Residual add, RMSNorm")
    assert "x_out (T[*rows, D])" in function.__doc__


@pytest.mark.parametrize(
    "schema",
    [
        "npu_add_rms_norm_dynamic_quant(Tensor x1, Tensor x2, Tensor gamma, *, "
        "Tensor? smooth_scale1=None, Tensor? smooth_scale2=None, Tensor? beta=None, "
        "float epsilon=1e-6, bool[2]? output_mask=None, int? y_dtype=None) "
        "-> (Tensor, Tensor, Tensor, Tensor, Tensor)",
        "npu_mhc_pre_sinkhorn(Tensor x, Tensor phi, Tensor alpha, Tensor bias, int hc_mult=4, "
        "int num_iters=20, float hc_eps=1e-6, float norm_eps=1e-6, bool out_flag=True) "
        "-> (Tensor, Tensor, Tensor, Tensor, Tensor, Tensor, Tensor, Tensor)",
        "npu_rotary_mul(Tensor input, Tensor r1, Tensor r2, str rotary_mode='half', "
        "Tensor? rotate=None) -> Tensor",
        "repeat_interleave.self_int(Tensor self, SymInt repeats, int? dim=None, *, "
        "SymInt? output_size=None) -> Tensor",
    ],
)
def test_schemas(schema):
    expected = torch._C.parse_schema(f"ascend_ops::{schema}")
    packet = getattr(torch.ops.ascend_ops, expected.name.partition("::")[2])
    assert str(getattr(packet, expected.overload_name or "default")._schema) == str(expected)


def test_the_extension_exports_no_acl_symbol():
    exported = output_of("nm", "--dynamic", "--defined-only", "-j", _native.__file__).split()
    assert "PyInit__native" in exported
    assert [name for name in exported if name.lower().startswith("acl")] == []


def test_the_extension_links_neither_torch_nor_cann():
    dynamic = output_of("readelf", "--dynamic", _native.__file__).splitlines()
    needed = " ".join(line for line in dynamic if "NEEDED" in line)
    assert "libc.so" in needed
    assert not any(name in needed for name in ["torch", "c10", "ascend", "python"])


def test_an_old_torch_is_refused_at_import():
    message = python("import torch; torch.__version__ = '2.9.1'; import ascend_ops")
    assert "ImportError: ascend_ops needs torch 2.10 or later, found 2.9.1" in message


def test_an_operator_says_that_it_needs_torch():
    message = python(WITHOUT_TORCH + "import ascend_ops; ascend_ops.npu_swiglu")
    assert "ImportError: ascend_ops.npu_swiglu needs PyTorch" in message


def test_the_command_needs_no_torch():
    run = "import _ascend_ops_command as c; sys.argv[1:] = ['list']; print('status', c.main())"
    listing = python(WITHOUT_TORCH + run)
    assert "npu_swiglu" in listing
    assert "status 0" in listing


def test_the_gate_is_used_unless_it_is_switched_off():
    probe = "import torch, ascend_ops; print(hasattr(torch.ops.ascend_ops, '_autograd_npu_swiglu'))"
    known = (2, 14) <= torch.__version__ < (2, 17)
    assert str(known) in python(probe, ASCEND_OPS_STABLE_ONLY="0").split()
    assert "False" in python(probe, ASCEND_OPS_STABLE_ONLY="1").split()


def test_the_import_reads_no_spec_and_defines_every_op():
    assert run_python("""
        from ascend_ops._plugin import OPERATORS
        def read(): return [each.name for each in OPERATORS.values() if "spec" in vars(each)]
        known = set(torch._C._dispatch_get_all_op_names())
        print(known.issuperset(OPERATORS), set(ascend_ops.__all__) <= set(dir(ascend_ops)), read())
        ascend_ops.npu_swiglu(torch.ones(2))
        print(read())
    """) == ["True", "True", "[]", "['npu_swiglu']"]


def test_a_function_may_first_be_used_while_compiling():
    assert run_python("""
        def first_use(x): return ascend_ops.npu_swiglu(x).sum()
        x = torch.zeros(2, requires_grad=True)
        torch.compile(first_use, backend="aot_eager", fullgraph=True)(x).backward()
        print(x.grad.tolist() == [0, 0], hasattr(ascend_ops, "npu_nothing"))
    """) == ["True", "False"]


def test_a_second_import_finds_the_operators_registered():
    source = "import importlib, torch, ascend_ops; importlib.reload(ascend_ops)\n"
    assert "[1]" in python(source + "print(list(ascend_ops.npu_swiglu(torch.ones(2)).shape))")
