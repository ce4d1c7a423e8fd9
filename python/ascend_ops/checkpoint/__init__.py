"""Proves that a sharded model holds the weights of its checkpoint, without gathering it."""

from ._geometry import Block, box_union_volume, local_block_box, tile_box
from ._report import (
    Coverage,
    Difference,
    Report,
    Summary,
    TensorReport,
    WeightCheckError,
    WeightMismatchError,
)
from ._verify import verify_weights

__all__ = [
    "Block",
    "Coverage",
    "Difference",
    "Report",
    "Summary",
    "TensorReport",
    "WeightCheckError",
    "WeightMismatchError",
    "box_union_volume",
    "local_block_box",
    "tile_box",
    "verify_weights",
]
