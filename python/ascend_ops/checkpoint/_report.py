"""The result of a check. Its fields are those of report.json."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any

Index = tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class Difference:
    """An element that differs. Padding has no place in the reference."""

    reference_index: Index | None
    reference_file: str | None
    reference: float
    expected: float
    """`reference` after the conversions, in the model's dtype."""
    actual: float
    model_tensor: str
    model_index: Index
    model_dtype: str
    rank: int


@dataclass(frozen=True, kw_only=True)
class Coverage:
    """How many distinct elements of a tensor were compared."""

    covered: int
    total: int
    first_missing: Index | None


@dataclass(frozen=True, kw_only=True)
class _Counts:
    elements: int
    exact_reference_mismatches: int
    load_dtype_mismatches: int
    nonfinite_elements: int
    max_abs_error: float
    max_load_dtype_abs_error: float
    zeroed_elements: int = 0
    saturated_elements: int = 0


@dataclass(frozen=True, kw_only=True)
class TensorReport(_Counts):
    """The verdict on one tensor: EXACT, DTYPE_CAST, MISMATCH or INCOMPLETE."""

    name: str
    kind: str
    """`weight` for a tensor of the reference; `padding` or `model` for one of the model."""
    result: str
    coverage: Coverage
    first_difference: Difference | None
    mismatched_in: tuple[int, ...]
    """The first 64 ranks that hold a wrong element."""
    note: str | None


@dataclass(frozen=True, kw_only=True)
class Summary(_Counts):
    """The totals. Counts of elements include replicas, and coverage does not."""

    exact_tensors: int
    dtype_cast_tensors: int
    mismatched_tensors: int
    incomplete_tensors: int
    reference_elements: int
    reference_elements_covered: int
    model_elements: int
    model_elements_covered: int


@dataclass(frozen=True, kw_only=True)
class Report:
    """The result of `verify_weights`, equal on all ranks. It prints as a short table."""

    passed: bool
    reference: str
    summary: Summary
    ignored: tuple[str, ...] = field(repr=False)
    tensors: tuple[TensorReport, ...] = field(repr=False)
    """The worst first, and then by name."""
    warnings: tuple[str, ...] = ()
    """What looks like a mistake, but does not decide the result."""
    _table: str = field(repr=False)

    def __str__(self) -> str:
        return self._table

    def __bool__(self) -> bool:
        return self.passed


class WeightCheckError(RuntimeError):
    """The check could not run on some rank. Every rank raises it, with the same message."""


class WeightMismatchError(RuntimeError):
    """The model does not hold the reference's weights. Every rank raises it."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self.report = report

    def __str__(self) -> str:
        return f"the model does not hold the weights of {self.report.reference}\n{self.report}"


def parse_report(text: str, table: str) -> Report:
    report = json.loads(text)
    return Report(
        passed=report["passed"],
        reference=report["reference"],
        summary=Summary(**report["summary"]),
        ignored=tuple(report["ignored"]),
        tensors=tuple(map(_parse_row, report["tensors"])),
        warnings=tuple(report["warnings"]),
        _table=table,
    )


def _parse_row(row: dict[str, Any]) -> TensorReport:
    row["coverage"] = Coverage(**_with_tuples(row["coverage"]))
    row["mismatched_in"] = tuple(holder["rank"] for holder in row["mismatched_in"])
    if first := row["first_difference"]:
        for key in ("reference", "expected", "actual"):
            first[key] = (int if first[key].lstrip("-").isdigit() else float)(first[key])
        first["rank"] = first.pop("holder")["rank"]
        row["first_difference"] = Difference(**_with_tuples(first))
    return TensorReport(**row)


def _with_tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(item) if isinstance(item, list) else item for key, item in fields.items()}
