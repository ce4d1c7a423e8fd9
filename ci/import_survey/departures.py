"""Where op-plugin's own rules give other results than PyTorch on the CPU. An import keeps them."""

from typing import Any


def departure(name: str, args: list[Any], expected: list[Any], actual: Any) -> str | None:
    """The cause of this difference, if it is exactly one of the known ones."""
    if not isinstance(actual, list):
        return None
    if name == "l1_loss" and "c64" in (args[0]["dtype"], args[1]["dtype"]):
        dtype = {"f32": "c64", "f64": "c128"}[expected[0]["dtype"]]
        if actual == [{**expected[0], "dtype": dtype}]:
            return "which leaves a real result complex"
    if name == "native_batch_norm":
        x, training = args[0], args[5]
        statistics = {"dtype": "f32" if training else x["dtype"], "shape": x["shape"][1:2]}
        if actual == [expected[0], statistics, statistics]:
            return "whose saved statistics are f32 in training, and not empty outside it"
    unpromoted = {"exp": ("i8", "i32"), "erf": ("i8",), "erfc": ("i8",)}
    if name in unpromoted and args[0]["dtype"] in unpromoted[name] and actual == [args[0]]:
        return "which leaves some integer dtypes unpromoted"
    if name == "expm1" and args[0]["dtype"] == "c64" and actual == [{**args[0], "dtype": "f32"}]:
        return "which makes a complex result real"
    return None
