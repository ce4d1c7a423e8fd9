"""`ascend_ops.load`."""

import math
import os
import signal
import subprocess
import sys

import pytest
import torch
from own_specs import EXAMPLE, HERE, SPEC, has_ended, write_spec
from torch._subclasses.fake_tensor import FakeTensorMode

import ascend_ops
from ascend_ops import _plugin, testing

X = torch.tensor([1.0, -2.0, 3.0])


@pytest.fixture(scope="module", autouse=True)
def unlisted_afterwards():
    """Other tests in this process go through every operator that is listed."""
    before = set(_plugin.OPERATORS)
    yield
    for name in set(_plugin.OPERATORS) - before:
        del _plugin.OPERATORS[name]


@pytest.fixture(scope="module")
def softcap():
    return ascend_ops.load(EXAMPLE / "softcap.yaml").softcap


def test_an_op_computes_and_has_gradients(softcap):
    x = X.clone().requires_grad_()
    y = softcap(x, cap=2)
    y.sum().backward()
    assert y.tolist() == pytest.approx([2 * math.tanh(value / 2) for value in X])
    assert x.grad.tolist() == pytest.approx([math.cosh(value / 2) ** -2 for value in X], rel=1e-5)


def test_the_fake_kernel_has_the_shapes_and_rules(softcap):
    with FakeTensorMode():
        x = torch.empty(1 << 20, 1 << 20, dtype=torch.bfloat16)
        y = softcap(x)
        assert (y.shape, y.dtype) == (x.shape, x.dtype)
        with pytest.raises(RuntimeError, match="softcap: `cap` must be above 0, got -1"):
            softcap(x, -1)


def test_it_compiles_with_dynamic_shapes(softcap):
    compiled = torch.compile(softcap, fullgraph=True, dynamic=True, backend="aot_eager")
    torch.testing.assert_close(compiled(X), 30 * torch.tanh(X / 30))


def test_the_test_helpers_take_the_op(softcap):
    args, kwargs = testing.sample_cases(softcap)[0].arguments()
    right = (30 * torch.tanh(args[0].double() / 30)).to(args[0].dtype)
    testing.assert_close(softcap.default, right, args, kwargs)
    with pytest.raises(AssertionError, match="differs from its golden"):
        testing.assert_close(softcap, right * 1.1, args, kwargs)


def test_a_folder_gives_its_operators_and_not_its_c_functions():
    ops = ascend_ops.load(HERE / "specs")
    names = [name for name in dir(ops) if not name.startswith("__")]
    assert names == ["_foreach_hypot", "_foreach_hypot_", "act", "positives", "softcap"]
    assert ops.positives(X).tolist() == [1, 3]
    calls = torch.zeros(1)
    assert ops.softcap(X, calls, 2.5)[-1] == 1 and calls == 1


def test_a_backward_operator_gives_the_gradients(tmp_path):
    write_spec(tmp_path, "def own(x): return x * x")
    (tmp_path / "own.yaml").write_text(
        SPEC + "backward: {op: back, args: {grad: grad(y)}, gives: {x: grad_x}}"
    )
    (tmp_path / "back.yaml").write_text(
        "{name: back, doc: Its gradient., args: {grad: 'f32[N]', x: 'f32[N]'},"
        " outputs: {grad_x: 'f32[N]'}, reference: 2 * (grad * x)}"
    )
    x = X.clone().requires_grad_()
    ascend_ops.load(tmp_path).own(x).sum().backward()
    assert x.grad.tolist() == [2, -4, 6]
    with pytest.raises(ValueError, match="name the folder"):
        ascend_ops.load(tmp_path / "own.yaml")


def test_a_repeated_call_has_new_values_and_nothing_that_the_last_one_changed(tmp_path):
    spec = SPEC.replace("golden.py:own", "x.unsqueeze_(0)[0] * gains.pop()")
    (tmp_path / "own.yaml").write_text(
        spec.replace("args: {x: 'f32[N]'", "args: {x: 'f32[N]', gains: 'int[] = [1]'")
    )
    own = ascend_ops.load(tmp_path).own
    assert [own(X + step, [5, 2])[0] for step in range(4)] == [2, 4, 6, 8]


def test_loading_again_sees_an_edit(tmp_path):
    first = ascend_ops.load(write_spec(tmp_path, "def own(x): return x + 1"))
    assert ascend_ops.load(str(tmp_path)) is first
    second = ascend_ops.load(write_spec(tmp_path, "def own(x): return x + 2"))
    assert (first.own(X)[0], second.own(X)[0]) == (2, 3)


def test_loading_again_shows_a_derivative_the_edit_of_its_neighbour(tmp_path):
    python = "import factor\ndef own(x): return x * factor.K\n"
    python += "def gradients(grad_y): return {'x': grad_y * factor.K}"
    for k in (2, 3, 4):
        write_spec(tmp_path, python, factor=f"K = {k}")
        (tmp_path / "own.yaml").write_text(SPEC + "derivative: golden.py:gradients")
        x = X.clone().requires_grad_()
        y = ascend_ops.load(tmp_path).own(x)
        y.sum().backward()
        assert (y[0], x.grad[0]) == (k, k)
    assert "factor" not in sys.modules


def test_a_reference_keeps_its_settings_of_torch_to_itself(tmp_path):
    shows = "def own(x): return x * torch.ones(1).element_size() + torch.is_grad_enabled()"
    changes = "torch.set_grad_enabled(False); torch.set_default_dtype(torch.float64)"
    changed = ascend_ops.load(write_spec(tmp_path / "a", f"import torch\n{changes}\n{shows}")).own
    plain = ascend_ops.load(write_spec(tmp_path / "b", f"import torch\n{shows}")).own
    assert [op(X)[0] for op in (changed, plain, changed)] == [8, 5, 8]


def test_a_namespace_that_is_named_keeps_its_ops(tmp_path):
    ops = ascend_ops.load(write_spec(tmp_path, "def own(x): return -x"), namespace="named_ops")
    assert ops.own is torch.ops.named_ops.own
    write_spec(tmp_path, "def own(x): return x")
    for namespace, why in [("named_ops", "older"), ("ascend_ops", "other"), ("a-b", "identifier")]:
        with pytest.raises(ValueError, match=why):
            ascend_ops.load(tmp_path, namespace=namespace)


def test_each_reference_has_its_own_neighbours_as_they_are_now(tmp_path):
    early = "from helpers import GAIN\ndef own(x): return x * GAIN"
    late = "def own(x):\n    import helpers\n    return x * helpers.GAIN"
    first = ascend_ops.load(write_spec(tmp_path / "a", early, helpers="GAIN = 2")).own
    second = ascend_ops.load(write_spec(tmp_path / "b", late, helpers="GAIN = 3")).own
    assert [op(X)[0] for op in (first, second, first, second)] == [2, 3, 2, 3]
    (tmp_path / "a/helpers.py").write_text("GAIN = 40")
    assert [op(X)[0] for op in (first, second)] == [40, 3]


@pytest.mark.parametrize(
    ("start", "encoding"), [("", "utf-8-sig"), ("# coding: gbk\r\n", "gbk"), ("", "utf-8")]
)
def test_a_reference_is_decoded_as_python_does(tmp_path, start, encoding):
    source = f"{start}def own(x):\r\n    return x * 0 + ord('中')\r\n".encode(encoding)
    assert ascend_ops.load(write_spec(tmp_path, source)).own(X)[0] == 0x4E2D


@pytest.mark.parametrize(
    ("python", "message"),
    [
        ("def own(x): return 1 / 0", r'golden.py", line 1, in own\n.*1 / 0(.|\n)*ZeroDivision'),
        (
            "def own(x): return x[1:]",
            r"shape \[2\] for `y`, which has shape \[3\]\n.*golden.py:own",
        ),
        ("def own(x) return x", r'golden.py", line 1(.|\n)*SyntaxError'),
        ("def other(x): return x", "golden.py has no function `own`"),
    ],
)
def test_a_failing_reference_says_where(tmp_path, python, message):
    with pytest.raises(RuntimeError, match=f"^own: its reference (.|\n)*{message}"):
        ascend_ops.load(write_spec(tmp_path, python)).own(X)


def test_what_cannot_be_loaded_says_why(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.yaml"):
        ascend_ops.load(tmp_path / "absent.yaml")
    with pytest.raises(ValueError, match="only C functions"):
        ascend_ops.load(HERE / "specs/functions.yaml")
    (tmp_path / "own.yaml").write_text(SPEC)
    with pytest.raises(FileNotFoundError, match=r"golden\.py"):
        ascend_ops.load(tmp_path)
    (tmp_path / "own.yaml").write_text(SPEC.replace("f32", "f33"))
    with pytest.raises(ValueError, match=r"own\.yaml:5:12: expected"):
        ascend_ops.load(tmp_path)


INTERRUPTED = """
import signal, sys, torch, ascend_ops
signal.signal(signal.SIGINT, signal.default_int_handler)
ops = ascend_ops.load(sys.argv[1])
# Raising the interrupt itself takes private symbols, which we know only from 2.14 on.
raised = KeyboardInterrupt if torch.__version__ >= "2.14" else RuntimeError
try:
    ops.act("hang")
except raised:
    print(ops.act("nothing")[1].item())
"""


def test_an_interrupt_ends_a_call_that_hangs_and_the_next_one_works():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", INTERRUPTED, HERE / "specs"], **pipes) as owner:
        hanging = next(line for line in owner.stderr if line.startswith("hanging in")).split()[-1]
        owner.send_signal(signal.SIGINT)
        later, printed = owner.communicate(timeout=200)
    assert owner.returncode == 0, printed
    assert has_ended(hanging)
    assert int(later) != int(hanging) and not os.path.exists(f"/proc/{int(later)}")
