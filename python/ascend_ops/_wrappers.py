"""The public ops of an operator whose results are not just what its kernel makes.

torch.compile can handle neither an op that returns its argument nor one that returns ints. It sees
through these, to the kernel's op.
"""

from collections.abc import Sequence
from typing import Any

from ._in_place import call_in_place
from ._operator import Operator
from ._results import from_tuple


def call_wrapper(operator: Operator, results: Sequence[int], /, *args: Any, **kwargs: Any) -> Any:
    """`results` are positions among the outputs, which the ints follow."""
    if operator.mutated:
        values = call_in_place(operator, args, kwargs)
    else:
        values = list(operator.unpack(operator.op(*args, **kwargs)))
    if operator.spec["int_outputs"]:
        values += operator.int_outputs(operator.bind(args, kwargs))
    return from_tuple([values[position] for position in results])
