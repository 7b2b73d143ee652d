"""From a caller's values and groups to one of the operations."""

from typing import Any

from geodet._checks import whole_number
from geodet._errors import ArgumentError, CaptureError
from geodet._frameworks.choice import adopt
from geodet._frameworks.entry import entry
from geodet._ops import segments
from geodet._ops.call import is_captured
from geodet._ops.dtypes import as_index
from geodet._ops.framework import Array, Framework


def _adopt(values: Array, groups: Array) -> tuple[Framework, Array, Array]:
    if groups is None:
        raise ArgumentError("groups is None, expected an array")
    framework, (values, groups) = adopt(values=values, groups=groups)
    return framework, values, as_index(framework, groups)


@entry
def _largest(values: Array, groups: Array) -> Array:
    framework, _, groups = _adopt(values, groups)
    if is_captured(framework, groups):
        raise CaptureError(
            "finding the largest group synchronises, but the stream is being captured; give count"
        )
    return groups.sum() - 1 if 0 in groups.shape else groups.max()


def count_of(values: Array, groups: Array) -> int:
    """It is no entry, so that a compiler can end its graph for the number."""
    return max(int(_largest(values, groups).item()) + 1, 0)


@entry
def _apply(operation: str, values: Array, groups: Array, count: Any, *options: Any) -> Any:
    framework, values, groups = _adopt(values, groups)
    if not framework.is_symbolic(count):
        segments.check_count(count := whole_number("count", count))
    settings = segments.Settings(count, operation, *options)
    if operation == "gather":
        return segments.SPREAD(framework, values, groups, None, settings.summing)
    return segments.BY_NAME[operation](framework, values, groups, settings)


def run(
    operation: str,
    values: Array,
    groups: Array,
    count: int | None,
    allow_missing: bool,
    backend: str | None,
) -> Array:
    """A reduction, "softmax", or "gather", which gives each row its segment's values."""
    count = count_of(values, groups) if count is None else count
    return _apply(operation, values, groups, count, bool(allow_missing), backend)
