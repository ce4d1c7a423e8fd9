"""Arguments and results, each of which may be a list of tensors."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from torch import Tensor


def tensors_in(values: Any) -> Iterator[Tensor]:
    """The tensors among values, those in lists included."""
    for value in values:
        if isinstance(value, Tensor):
            yield value
        elif isinstance(value, list | tuple):
            yield from tensors_in(value)


def map_each(function: Callable[[Any], Any], value: Any) -> Any:
    """What `function` gives for a value, or for each one of a list. `None` stays."""
    if isinstance(value, list):
        return [map_each(function, item) for item in value]
    return None if value is None else function(value)


def flattened(values: Iterable[Any]) -> list[Any]:
    """The values, with the items of each list in its place."""
    return [item for value in values for item in (value if isinstance(value, list) else [value])]


def lengths_of(values: Iterable[Any]) -> list[int | None]:
    """What `regrouped` needs: the length of each list, and `None` for any other value."""
    return [len(value) if isinstance(value, list) else None for value in values]


def regrouped(flat: Iterable[Any], lengths: Iterable[int | None]) -> list[Any]:
    """The reverse of `flattened`."""
    items = iter(flat)
    return [next(items) if n is None else list(itertools.islice(items, n)) for n in lengths]


def from_tuple(results: Sequence[Any]) -> Any:
    """As a torch op returns them: none as `None`, and a single one bare."""
    if len(results) > 1:
        return tuple(results)
    return results[0] if results else None


def as_tuple(results: Any, count: int) -> tuple[Any, ...]:
    """The reverse of `from_tuple`, for an op that has `count` results."""
    return tuple(results) if count > 1 else (results,) * count
