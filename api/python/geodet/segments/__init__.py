"""Exact reductions of rows by group number, for sorted or unsorted groups.

`groups` is whole numbers of any shape, and `values` has that shape and then any more axes. There
are `count` segments: by default one more than the largest group, which on a GPU waits for the
stream. With `allow_missing`, a row of group -1 belongs to none.

Where each segment's rows are adjacent, `offsets` can stand for `groups` and `count`, and saves the
sort. It has a leading 0 and each segment's end along the first axis of `values`. With
`allow_missing` it may start later and end earlier, and the rows outside belong to no segment.

Each function takes the arrays of NumPy, PyTorch, CuPy or JAX, and returns the kind it was given.
"""

from typing import Any

from geodet._ops.framework import Array
from geodet.segments._running import run as _run

__all__ = ["max", "mean", "min", "product", "softmax", "sum"]


def sum(
    values: Array,
    groups: Array = None,
    count: int | None = None,
    *,
    offsets: Any = None,
    allow_missing: bool = False,
    backend: str | None = None,
) -> Array:
    """Each segment's sum, as `[count, ...]`. Integers wrap, and an empty segment gives 0."""
    return _run("sum", values, groups, count, allow_missing, backend, offsets)


def mean(
    values: Array,
    groups: Array = None,
    count: int | None = None,
    *,
    offsets: Any = None,
    allow_missing: bool = False,
    backend: str | None = None,
) -> Array:
    """Each segment's mean. That of integers is exact, then truncated; an empty segment gives 0."""
    return _run("mean", values, groups, count, allow_missing, backend, offsets)


def product(
    values: Array,
    groups: Array = None,
    count: int | None = None,
    *,
    offsets: Any = None,
    allow_missing: bool = False,
    backend: str | None = None,
) -> Array:
    """Each segment's product. Integers wrap, and an empty segment gives 1."""
    return _run("product", values, groups, count, allow_missing, backend, offsets)


def min(
    values: Array,
    groups: Array = None,
    count: int | None = None,
    *,
    offsets: Any = None,
    allow_missing: bool = False,
    backend: str | None = None,
) -> tuple[Array, Array]:
    """Each segment's least value and its row, as for `max`."""
    result, argument = _run("min", values, groups, count, allow_missing, backend, offsets)
    return result, argument


def max(
    values: Array,
    groups: Array = None,
    count: int | None = None,
    *,
    offsets: Any = None,
    allow_missing: bool = False,
    backend: str | None = None,
) -> tuple[Array, Array]:
    """Each segment's greatest value and its row, which counts through `groups` as if it were flat.

    Ties go to the lowest row, and a NaN beats every number. An empty segment gives 0 and row -1.
    """
    result, argument = _run("max", values, groups, count, allow_missing, backend, offsets)
    return result, argument


def softmax(
    values: Array,
    groups: Array = None,
    count: int | None = None,
    *,
    offsets: Any = None,
    allow_missing: bool = False,
    backend: str | None = None,
) -> Array:
    """The softmax within each segment, in the values' shape. A row with no segment gives 0."""
    return _run("softmax", values, groups, count, allow_missing, backend, offsets)
