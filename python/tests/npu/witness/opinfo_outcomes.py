"""What can become of an entry of OpInfo on the NPU, and the entries that are known to go wrong."""

from enum import Enum


class Outcome(Enum):
    EQUAL = "equal"
    NOT_ON_THE_CPU = "not on the CPU"
    RANDOM = "random or unwritten values"
    FELL_BACK = "equal, but torch_npu ran it on the CPU"
    FAILS = "fails"
    DIFFERS = "differs"
    CRASHES = "crashes"
    HANGS = "hangs"


# For each cause, the entries that fail or differ by it, as `name` for f32 or else `name:mode`.
KNOWN_FAILURES = {
    "CANN refuses the dtype on an A2": """
        histc:bf16 put:bf16 bucketize:bf16 searchsorted:bf16 var_mean:bf16 var_mean.unbiased:bf16
        nn.functional.max_unpool1d:bf16 nn.functional.max_unpool1d.grad:bf16
        nn.functional.max_unpool2d:bf16 nn.functional.max_unpool2d.grad:bf16
        nn.functional.max_unpool3d:bf16 nn.functional.max_unpool3d.grad:bf16
        log_softmax.with_dtype:backward softmax.with_dtype:backward
        nn.functional.softmin.with_dtype:backward linalg.eig:backward
    """,
    "CANN refuses an empty batch, or a dilation": """
        nn.functional.adaptive_avg_pool3d max_pool2d_with_indices_backward
    """,
    "torch_npu or torch refuses it": "sparse.mm.reduce sparse.sampled_addmm to tensor_split",
    "Complex numbers of 32 bits are not emulated": "chalf",
}
KNOWN_DIFFERENCES = {
    "torch_npu gives a result of its own shape or dtype": """
        nn.functional.max_pool1d nn.functional.max_pool2d nn.functional.max_pool3d
        nn.functional.adaptive_max_pool3d native_batch_norm _native_batch_norm_legit
        native_layer_norm:bf16
    """,
    "torch_npu takes the mask for its own, of bits": "native_dropout_backward",
    "torch_npu gives the target no gradient": """
        nn.functional.binary_cross_entropy_with_logits:backward
    """,
    "CANN's GELU is the tanh form": "nn.functional.gelu",
    "Equal values come in either order": "topk:bf16 sort:bf16 argsort:bf16",
    "The CPU rounds coordinates to bf16, and we give its result in f32": """
        nn.functional.grid_sample:bf16 grid_sampler_2d:bf16 grid_sampler_3d:bf16
    """,
    "The gradient is zero, and one side has rounding errors": """
        nn.functional.layer_norm:backward nn.functional.normalize:backward
    """,
}


def known_faults():
    """By entry: the first mode in which it goes wrong, and how."""
    faults = {}
    for outcome, causes in [(Outcome.FAILS, KNOWN_FAILURES), (Outcome.DIFFERS, KNOWN_DIFFERENCES)]:
        for item in " ".join(causes.values()).split():
            name, _, mode = item.partition(":")
            faults[name] = mode or "f32", outcome
    return faults
