"""The calls of geodet/segments.h, for any framework."""

import ctypes
import math
import struct
from typing import NamedTuple

from geodet._arrays import Array, Framework
from geodet._context import context_for
from geodet._errors import ArgumentError, CaptureError
from geodet._library import DTYPES, HOST, REDUCTIONS, check, choose, declare
from geodet._operands import Operands

_workspace_bytes = declare("geodet_segment_workspace_bytes", "piilllp")
_reduce = declare("geodet_segment_reduce", "ppppppp")
_reduce_gradient = declare("geodet_segment_reduce_gradient", "ppppppp")
_softmax = declare("geodet_segment_softmax", "ppplppp")
_softmax_gradient = declare("geodet_segment_softmax_gradient", "pppplppp")
_OPTIONS = struct.Struct("Nii")
_REDUCTIONS = REDUCTIONS | {"product": 4, "softmax": 0}
EXTREMES = ("min", "max")


class Settings(NamedTuple):
    segments: int
    operation: str
    allow_missing: bool
    backend: str | None


def refuse_counting_in_capture(framework: Framework, groups: Array) -> None:
    device = framework.device(groups)
    if device != HOST and framework.is_capturing(device):
        raise CaptureError(
            "finding the largest group synchronises, but the stream is being captured; give count"
        )


def count_of(groups: Array) -> int:
    if 0 in groups.shape:
        return 0
    return max(int(groups.max().item()) + 1, 0)


def column_shape(values: Array, groups: Array) -> tuple[int, ...]:
    if values.shape[: groups.ndim] != groups.shape:
        raise ArgumentError(
            f"values has shape {tuple(values.shape)}, expected one that starts with that of "
            f"groups, {tuple(groups.shape)}"
        )
    return tuple(values.shape[groups.ndim :])


class _Call(Operands):
    """The library sees the rows as one axis and the columns as another."""

    __slots__ = ("by_row", "by_segment", "context", "dtype", "groups", "options")

    def __init__(
        self, framework: Framework, like: Array, groups: Array, columns: int, it: Settings
    ) -> None:
        super().__init__(framework, like)
        if not 0 <= it.segments < 1 << 31:
            raise ArgumentError(f"the count of segments is {it.segments}, expected 0 to 2^31 - 1")
        self.context = context_for(it.backend).handle
        self.dtype = framework.dtype(like)
        self.by_row = math.prod(groups.shape), columns
        self.by_segment = it.segments, columns
        self.groups = self.read("groups", groups, self.by_row[:1])
        reduction = choose("operation", it.operation, _REDUCTIONS)
        self.options = _OPTIONS.pack(_OPTIONS.size, reduction, it.allow_missing)

    def ending(self) -> tuple[bytes, bytes]:
        """The last two arguments of every call."""
        if self.device == HOST:
            return self.options, self.call()
        size = ctypes.c_int64()
        problem = DTYPES[self.dtype], *self.by_row, self.by_segment[0]
        check(_workspace_bytes(self.context, self.device, *problem, ctypes.byref(size)))
        return self.options, self.call(size.value)


def reduce(framework: Framework, values: Array, groups: Array, settings: Settings) -> Array:
    """For min and max, the result and its argument."""
    columns = column_shape(values, groups)
    it = _Call(framework, values, groups, math.prod(columns), settings)
    source = it.read("values", values, it.by_row)
    shape = (settings.segments, *columns)
    result, output = it.write(shape, it.dtype, it.by_segment)
    extreme = settings.operation in EXTREMES
    argument, rows = it.write(shape, "int64", it.by_segment) if extreme else (None, None)
    check(_reduce(it.context, source, it.groups, output, rows, *it.ending()))
    return (result, argument) if extreme else result


def _expect_shape(name: str, array: Array, shape: tuple[int, ...]) -> None:
    """Flattening would hide a wrong shape from the library."""
    if array is not None and array.shape != shape:
        raise ArgumentError(f"{name} has shape {tuple(array.shape)}, expected {tuple(shape)}")


def reduce_gradient(
    framework: Framework, gradient: Array, groups: Array, argument: Array, settings: Settings
) -> Array:
    columns = gradient.shape[1:]
    _expect_shape("gradient", gradient, (settings.segments, *columns))
    _expect_shape("argument", argument, gradient.shape)
    it = _Call(framework, gradient, groups, math.prod(columns), settings)
    source = it.read("gradient", gradient, it.by_segment)
    rows = it.read("argument", argument, it.by_segment)
    result, output = it.write((*groups.shape, *columns), it.dtype, it.by_row)
    check(_reduce_gradient(it.context, source, it.groups, rows, output, *it.ending()))
    return result


def softmax(
    framework: Framework, values: Array, groups: Array, gradient: Array, settings: Settings
) -> Array:
    """With a `gradient`, `values` are a softmax's result, and this gives its input's gradient."""
    _expect_shape("gradient", gradient, values.shape)
    it = _Call(framework, values, groups, math.prod(column_shape(values, groups)), settings)
    source = it.read("values", values, it.by_row)
    result, output = it.write(values.shape, it.dtype, it.by_row)
    rest = it.groups, settings.segments, output, *it.ending()
    if gradient is None:
        check(_softmax(it.context, source, *rest))
    else:
        check(
            _softmax_gradient(it.context, source, it.read("gradient", gradient, it.by_row), *rest)
        )
    return result
