"""From a caller's values and groups to one of the operations."""

from typing import Any

from geodet._abi.loader import HOST
from geodet._checks import whole_number
from geodet._errors import ArgumentError, CaptureError, UnsupportedError
from geodet._frameworks.choice import adopt, adopt_first, framework_of, readable
from geodet._frameworks.entry import entry
from geodet._ops import segments
from geodet._ops.call import host_numbers, is_captured
from geodet._ops.dtypes import as_index
from geodet._ops.framework import Array, Framework


def _adopt(values: Array, groups: Array) -> tuple[Framework, Array, Array]:
    if groups is None:
        raise ArgumentError("groups is None, expected an array, or offsets in its place")
    framework, (values, groups) = adopt(values=values, groups=groups)
    return framework, values, as_index(framework, groups)


@entry
def _largest(values: Array, groups: Array) -> Array:
    with framework_of(values).at_once(), framework_of(groups).at_once():
        return _largest_of(*_adopt(values, groups)[::2])


def _largest_of(framework: Framework, groups: Array) -> Array:
    if framework.is_abstract(groups):
        raise UnsupportedError(
            "the number of segments depends on the groups, which are traced; give count"
        )
    if is_captured(framework, groups):
        raise CaptureError(
            "finding the largest group synchronises, but the stream is being captured; give count"
        )
    return groups.sum() - 1 if 0 in groups.shape else groups.max()


def count_of(values: Array, groups: Array) -> int:
    """It is no entry, so that a compiler can end its graph for the number."""
    return max(int(_largest(values, groups).item()) + 1, 0)


def _dispatch(
    framework: Framework, values: Array, groups: Array, settings: segments.Settings
) -> Any:
    if settings.operation == "gather":
        return segments.SPREAD(framework, values, groups, None, settings.summing)
    return segments.BY_NAME[settings.operation](framework, values, groups, settings)


@entry
def _apply(operation: str, values: Array, groups: Array, count: Any, *options: Any) -> Any:
    framework, values, groups = _adopt(values, groups)
    if not framework.is_symbolic(count):
        segments.check_count(count := whole_number("count", count))
    return _dispatch(framework, values, groups, segments.Settings(count, operation, *options))


def _offsets_beside(framework: Framework, offsets: Any, values: Array) -> Array:
    if not (framework.owns(offsets) or framework.owns(offsets := framework.traced(offsets))):
        numbers = host_numbers(framework, "offsets", readable(framework, "offsets", offsets))
        offsets = framework.upload(numbers, values)
    elif framework.device(offsets) == HOST:
        offsets = framework.moved(offsets, values)
    if offsets.ndim != 1 or offsets.shape[0] == 0:
        raise ArgumentError(f"offsets has shape {tuple(offsets.shape)}, expected (segments + 1,)")
    return as_index(framework, offsets)


@entry
def between_offsets(
    operation: str,
    values: Array,
    offsets: Any,
    allow_missing: bool,
    backend: str | None,
    rows: int | None = None,
) -> Any:
    """As `run`. Only "gather" takes `rows`, since its values are by segment."""
    framework, values = adopt_first("values", values, offsets)
    offsets = _offsets_beside(framework, offsets, values)
    if values.ndim == 0:
        raise ArgumentError("values has no axes, expected rows for the offsets to divide")
    count, rows = offsets.shape[0] - 1, values.shape[0] if rows is None else rows
    settings = segments.Settings(count, operation, allow_missing, backend, rows)
    return _dispatch(framework, values, offsets, settings)


def run(
    operation: str,
    values: Array,
    groups: Array,
    count: int | None,
    allow_missing: bool,
    backend: str | None,
    offsets: Any = None,
) -> Array:
    """A reduction, "softmax", or "gather", which gives each row its segment's values."""
    if offsets is not None:
        if groups is not None or count is not None:
            raise ArgumentError("offsets is given with groups or count, expected it alone")
        return between_offsets(operation, values, offsets, bool(allow_missing), backend)
    count = count_of(values, groups) if count is None else count
    return _apply(operation, values, groups, count, bool(allow_missing), backend)
