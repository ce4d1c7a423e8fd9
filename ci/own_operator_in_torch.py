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

assert not hasattr(torch.ops.ascend_ops, "softcap")
print("my_ops.softcap matches PyTorch's arithmetic, and passes", ", ".join(results))
