"""Reductions of the rows that share a group number, with the same bits on every back end.

Each function takes the arrays of NumPy, PyTorch, CuPy or JAX, and returns the kind it was given.
Values are float16, bfloat16, float32 or float64, or except in softmax, int32 or int64. Groups are
integers of any width and shape, with fewer than 2^31 elements.

With `allow_missing`, offsets may start after 0 and end before the last row, and the rows outside
them belong to no segment. A row with no segment has a gradient of 0. Offsets on the host are copied
to the values' GPU, which waits for it.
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
    """Gives each segment's sum, as `[count, ...]`.

    Integers wrap around, and an empty segment gives 0.

    Args:
        values: An array with the shape of `groups`, and then any more axes.
        groups: Each row's segment, sorted or not.
        count: The number of segments. By default it is the largest group plus 1.
        offsets: A leading 0 and each segment's end row, in place of `groups` and `count`.
        allow_missing: Whether a row of group -1 is allowed, and belongs to no segment.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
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
    """Gives each segment's mean, as `[count, ...]`.

    A mean of integers is exact, and then truncated toward 0. An empty segment gives 0.

    Args:
        values: An array with the shape of `groups`, and then any more axes.
        groups: Each row's segment, sorted or not.
        count: The number of segments. By default it is the largest group plus 1.
        offsets: A leading 0 and each segment's end row, in place of `groups` and `count`.
        allow_missing: Whether a row of group -1 is allowed, and belongs to no segment.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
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
    """Gives each segment's product, as `[count, ...]`.

    Integers wrap around, and an empty segment gives 1. The gradient is found without division, so
    it is right even where rows are 0 or infinite, or the product underflows. That costs a sort, and
    a number of passes that grows with the logarithm of the rows.

    Args:
        values: An array with the shape of `groups`, and then any more axes.
        groups: Each row's segment, sorted or not.
        count: The number of segments. By default it is the largest group plus 1.
        offsets: A leading 0 and each segment's end row, in place of `groups` and `count`.
        allow_missing: Whether a row of group -1 is allowed, and belongs to no segment.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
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
    """Gives each segment's least value and its row, both as `[count, ...]`.

    Rows count through `groups` as if it were flat. The lowest row wins a tie, and only that row has
    a gradient. -0 ties with +0, and a NaN beats every number. An empty segment gives 0 and row -1.

    Args:
        values: An array with the shape of `groups`, and then any more axes.
        groups: Each row's segment, sorted or not.
        count: The number of segments. By default it is the largest group plus 1.
        offsets: A leading 0 and each segment's end row, in place of `groups` and `count`.
        allow_missing: Whether a row of group -1 is allowed, and belongs to no segment.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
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
    """Gives each segment's greatest value and its row, both as `[count, ...]`.

    Rows count through `groups` as if it were flat. The lowest row wins a tie, and only that row has
    a gradient. -0 ties with +0, and a NaN beats every number. An empty segment gives 0 and row -1.

    Args:
        values: An array with the shape of `groups`, and then any more axes.
        groups: Each row's segment, sorted or not.
        count: The number of segments. By default it is the largest group plus 1.
        offsets: A leading 0 and each segment's end row, in place of `groups` and `count`.
        allow_missing: Whether a row of group -1 is allowed, and belongs to no segment.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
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
    """Gives the softmax within each segment, in the values' shape.

    It subtracts the segment's max first. A row with no segment gives 0.

    Args:
        values: An array with the shape of `groups`, and then any more axes.
        groups: Each row's segment, sorted or not.
        count: The number of segments. By default it is the largest group plus 1.
        offsets: A leading 0 and each segment's end row, in place of `groups` and `count`.
        allow_missing: Whether a row of group -1 is allowed, and belongs to no segment.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
    return _run("softmax", values, groups, count, allow_missing, backend, offsets)
