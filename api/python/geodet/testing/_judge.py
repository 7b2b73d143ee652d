"""The inputs and verdicts of geodet/check.h. Arrays are descriptors of host memory."""

import ctypes
import dataclasses
from collections.abc import Sequence

import numpy as np

from geodet._abi import c
from geodet._ops.call import pointer_to
from geodet._ops.framework import Array

SEEDED, SPECIAL, RANK = (c.FILL[name] for name in ("seeded", "special", "rank"))
POISONS = (c.FILL["first-poison"], c.FILL["second-poison"])
VERDICTS = tuple(c.VERDICT)


@dataclasses.dataclass(frozen=True)
class Report:
    """What a check found. Across ranks, it describes the rank that did worst.

    Args:
        case: The case's name.
        verdict: "pass", or the kind of fault, such as "rounding", "gross" or "unwritten".
        elements: The number of elements that were compared.
        mismatches: How many of them were outside their bound.
        largest_absolute: The largest absolute difference.
        largest_absolute_at: Its index in the output, or None if nothing differs.
        largest_relative: The largest relative difference.
        largest_relative_at: Its index in the output, or None if nothing differs.
        norm_error: The relative L2 error of the worst item of the batch.
        norm_bound: The contract's bound on that error.
        rank: The rank that this describes, for a collective.
        tile: The tile of which that rank is the root.
    """

    case: str
    verdict: str = "pass"
    elements: int = 0
    mismatches: int = 0
    largest_absolute: float = 0.0
    largest_absolute_at: tuple[int, ...] | None = None
    largest_relative: float = 0.0
    largest_relative_at: tuple[int, ...] | None = None
    norm_error: float = 0.0
    norm_bound: float = 0.0
    rank: int | None = None
    tile: int | None = None

    def __str__(self) -> str:
        places = {"rank": self.rank, "tile": self.tile}
        where = "".join(f", {name} {at}" for name, at in places.items() if at is not None)
        parts = [f"{self.mismatches} of {self.elements} elements mismatch"]
        if self.norm_bound:
            parts.append(f"L2 error {self.norm_error:.3g}, bound {self.norm_bound:.3g}")
        for kind, size, at in (
            ("absolute", self.largest_absolute, self.largest_absolute_at),
            ("relative", self.largest_relative, self.largest_relative_at),
        ):
            if at is not None:
                parts.append(f"largest {kind} difference {size:.3g} at {list(at)}")
        return f"{self.case}{where}: {self.verdict}; " + "; ".join(parts)


class CheckError(AssertionError):
    """The `AssertionError` for any verdict other than a pass.

    Args:
        report: What the check found. It is kept as the attribute `report`.
    """

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self.report = report


def fill(array: c.Array, how: int, name: str = "", rank: int = 0) -> None:
    c.array_fill(array, how, name.encode(), rank)


def compare(
    case: str,
    shape: Sequence[int],
    expected: c.Array,
    runs: Sequence[c.Array],
    *,
    contract: c.Contract | None = None,
    norm_floors: Array = None,
    terms: c.Array | None = None,
    reduction: int = 0,
    mode: int = 0,
) -> Report:
    names = "expected", "first_run", "second_run", "contract", "terms"
    pointers = zip(names, map(pointer_to, (expected, *runs, contract, terms)), strict=True)
    comparison = c.Comparison.new(**dict(pointers), reduction=reduction, mode=mode)
    if norm_floors is not None:
        comparison.norm_floors = (ctypes.c_double * len(norm_floors))(*norm_floors)
    found = c.Report.new()
    c.compare(comparison, found)

    def place(flat: int) -> tuple[int, ...] | None:
        return None if flat < 0 else tuple(map(int, np.unravel_index(flat, shape)))

    absolute = found.largest_absolute, place(found.largest_absolute_at)
    relative = found.largest_relative, place(found.largest_relative_at)
    counts, norms = (found.elements, found.mismatches), (found.norm_error, found.norm_bound)
    return Report(case, VERDICTS[found.verdict], *counts, *absolute, *relative, *norms)


def with_trespass(report: Report, strays: int, input_changed: bool) -> Report:
    """Writing to what is not the output outweighs any difference in it."""
    verdict = "overrun" if strays else "input-changed" if input_changed else report.verdict
    return dataclasses.replace(report, verdict=verdict, mismatches=report.mismatches + strays)


def passed(report: Report) -> Report:
    __tracebackhide__ = True  # for pytest
    if report.verdict != "pass":
        raise CheckError(report)
    return report
