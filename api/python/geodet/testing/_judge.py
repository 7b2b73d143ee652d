"""The inputs and verdicts of geodet/check.h. Arrays are packed descriptors of host memory."""

import ctypes
import dataclasses
import struct
from collections.abc import Sequence

import numpy as np

from geodet._library import address, check, declare

SEEDED, SPECIAL, RANK, FIRST_POISON, SECOND_POISON = range(5)
POISONS = (FIRST_POISON, SECOND_POISON)
VERDICTS = ("pass", "unstable", "rounding", "gross", "unwritten", "input-changed", "overrun")

_fill = declare("geodet_array_fill", "pipi")
_compare = declare("geodet_compare", "pp")
_COMPARISON = struct.Struct("N6PiiP")
_REPORT = struct.Struct("Nqqqdqdqdd")


@dataclasses.dataclass(frozen=True)
class Report:
    """What a check found. Positions index the output, and are None if nothing differs.

    Across ranks it is that of the rank that did worst, and `tile` is the one it is the root of.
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
        where = "".join(f", {name} {it}" for name, it in places.items() if it is not None)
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
    """A verdict other than a pass."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self.report = report


def fill(array: bytes, how: int, name: str = "", rank: int = 0) -> None:
    check(_fill(array, how, name.encode(), rank))


def compare(
    case: str,
    shape: Sequence[int],
    expected: bytes,
    runs: Sequence[bytes],
    *,
    contract: bytes | None = None,
    norm_floors: bytes | None = None,
    terms: bytes | None = None,
    reduction: int = 0,
    mode: int = 0,
) -> Report:
    pointers = [address(it) if it else 0 for it in (expected, *runs, contract, norm_floors, terms)]
    report = ctypes.create_string_buffer(struct.pack("N", _REPORT.size), _REPORT.size)
    check(_compare(_COMPARISON.pack(_COMPARISON.size, *pointers, reduction, mode, 0), report))
    _, verdict, elements, mismatches, absolute, at, relative, relative_at, error, bound = (
        _REPORT.unpack(report.raw)
    )

    def place(flat: int) -> tuple[int, ...] | None:
        return None if flat < 0 else tuple(map(int, np.unravel_index(flat, shape)))

    largest = (absolute, place(at), relative, place(relative_at))
    return Report(case, VERDICTS[verdict], elements, mismatches, *largest, error, bound)


def with_trespass(report: Report, strays: int, input_changed: bool) -> Report:
    """Writing to what is not the output outweighs any difference in it."""
    verdict = "overrun" if strays else "input-changed" if input_changed else report.verdict
    return dataclasses.replace(report, verdict=verdict, mismatches=report.mismatches + strays)


def passed(report: Report) -> Report:
    __tracebackhide__ = True  # for pytest
    if report.verdict != "pass":
        raise CheckError(report)
    return report
