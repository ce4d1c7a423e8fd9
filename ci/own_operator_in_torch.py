"""The last step of ci/own-operator: the example's wheel, as PyTorch sees it."""

import my_ops
import torch

torch.manual_seed(0)
for dtype in (torch.float16, torch.bfloat16, torch.float32):
    x = (torch.randn(3, 5, 40) * 50).to(dtype)
    for sample in (x, x.transpose(0, 2), x[:0]):
        expected = (20 * torch.tanh(sample.double() / 20)).to(dtype)
        torch.testing.assert_close(my_ops.softcap(sample, cap=20), expected)
        results = torch.library.opcheck(torch.ops.my_ops.softcap.default, (sample, 20.0))
        assert set(results.values()) == {"SUCCESS"}, results

for requires_grad in (False, True):
    try:
        my_ops.softcap(torch.ones(3, requires_grad=requires_grad), cap=0)
    except RuntimeError as error:
        assert "must be above 0" in str(error), error
    else:
        raise AssertionError("a cap of 0 was not refused")

assert not hasattr(torch.ops.ascend_ops, "softcap")
print("my_ops.softcap matches PyTorch's arithmetic, and passes", ", ".join(results))
