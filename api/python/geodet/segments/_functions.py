"""The public functions."""

from geodet._arrays import Array, adopt, as_index, is_tensor
from geodet._errors import ArgumentError
from geodet._library import whole_number
from geodet.segments import _kernels


def _run(
    operation: str,
    values: Array,
    groups: Array,
    count: int | None,
    allow_missing: bool,
    backend: str | None,
) -> Array:
    if is_tensor(values):
        import geodet.torch._segment_ops as operators

        # Outside the operator, where the compiler can break its graph for a number.
        count = operators.count_of(values, groups) if count is None else count
        return operators.run(values, groups, count, operation, bool(allow_missing), backend)
    if groups is None:
        raise ArgumentError("groups is None, expected an array")
    framework, (values, groups) = adopt(values=values, groups=groups)
    groups = as_index(framework, groups)
    if count is None:
        _kernels.refuse_counting_in_capture(framework, groups)
        count = _kernels.count_of(groups)
    it = _kernels.Settings(whole_number("count", count), operation, bool(allow_missing), backend)
    if operation == "softmax":
        return _kernels.softmax(framework, values, groups, None, it)
    return _kernels.reduce(framework, values, groups, it)


def sum(
    values: Array,
    groups: Array,
    count: int | None = None,
    *,
    allow_missing: bool = False,
    backend: str | None = None,
) -> Array:
    """Each segment's sum, as `[count, ...]`. Integers wrap, and an empty segment gives 0."""
    return _run("sum", values, groups, count, allow_missing, backend)


def mean(
    values: Array,
    groups: Array,
    count: int | None = None,
    *,
    allow_missing: bool = False,
    backend: str | None = None,
) -> Array:
    """Each segment's mean. That of integers is exact, then truncated; an empty segment gives 0."""
    return _run("mean", values, groups, count, allow_missing, backend)


def product(
    values: Array,
    groups: Array,
    count: int | None = None,
    *,
    allow_missing: bool = False,
    backend: str | None = None,
) -> Array:
    """Each segment's product. Integers wrap, and an empty segment gives 1."""
    return _run("product", values, groups, count, allow_missing, backend)


def min(
    values: Array,
    groups: Array,
    count: int | None = None,
    *,
    allow_missing: bool = False,
    backend: str | None = None,
) -> tuple[Array, Array]:
    """Each segment's least value and its row, as for `max`."""
    result, argument = _run("min", values, groups, count, allow_missing, backend)
    return result, argument


def max(
    values: Array,
    groups: Array,
    count: int | None = None,
    *,
    allow_missing: bool = False,
    backend: str | None = None,
) -> tuple[Array, Array]:
    """Each segment's greatest value and its row, which counts through `groups` as if it were flat.

    Ties go to the lowest row, and a NaN beats every number. An empty segment gives 0 and row -1.
    """
    result, argument = _run("max", values, groups, count, allow_missing, backend)
    return result, argument


def softmax(
    values: Array,
    groups: Array,
    count: int | None = None,
    *,
    allow_missing: bool = False,
    backend: str | None = None,
) -> Array:
    """The softmax within each segment, in the values' shape. A row with no segment gives 0."""
    return _run("softmax", values, groups, count, allow_missing, backend)
