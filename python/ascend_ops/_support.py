"""Which torch releases work, and what the native autograd gate must know about this one."""

import ctypes
import sys

import torch

# The first release with the parts of the stable C ABI that the kernels use.
OLDEST = (2, 10)
# The gate uses private symbols, so it is kept to the range that it has been tested over.
# On 2.10, calls that it hands back to the dispatcher leak memory.
WITH_GATE = [(2, 14), (2, 15), (2, 16)]


def _release() -> tuple[int, ...]:
    return tuple(int(part) for part in torch.__version__.split(".")[:2])


def require_supported_torch() -> None:
    if _release() < OLDEST:
        oldest = ".".join(map(str, OLDEST))
        raise ImportError(f"ascend_ops needs torch {oldest} or later, found {torch.__version__}")


def gate_layout() -> tuple[int, int] | None:
    """Where a `TensorImpl` keeps its dispatch keys, and the keys that plain tensors have.

    `None` if the gate is not to be used.
    """
    if _release() not in WITH_GATE:
        return None
    try:
        probes = [torch.empty(0, device=device) for device in ("cpu", "meta")]
        keys = [torch._C._dispatch_keys(probe).raw_repr() for probe in probes]
        plain = 0
        for backend in ("CPU", "PrivateUse1"):
            for name in (backend, f"Autograd{backend}", f"Autocast{backend}", "ADInplaceOrView"):
                plain |= torch._C.DispatchKeySet(getattr(torch._C.DispatchKey, name)).raw_repr()
        # Under a mode the probes would be no ordinary tensors.
        if keys[0] & ~plain:
            return None
        # The keys are the last field, within the first 208 bytes by torch's own assertion.
        for offset in range(0, 208, 8):
            words = (ctypes.string_at(probe._cdata + offset, 8) for probe in probes)
            if [int.from_bytes(word, sys.byteorder) for word in words] == keys:
                return offset, plain
    except (AttributeError, TypeError):
        pass
    return None
